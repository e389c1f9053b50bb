import { Autocomplete, Button, Group, Popover } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { ChevronDown } from "lucide-react";
import type { ReactNode } from "react";

type Filter = { label: string; chosen: string[]; onChange: (chosen: string[]) => void };

export function FilterMenu({
  label,
  children,
}: {
  label: string;
  children: (close: () => void) => ReactNode;
}) {
  const [opened, { toggle, close }] = useDisclosure();
  return (
    <Popover opened={opened} onDismiss={close} position="bottom-start" shadow="md" trapFocus returnFocus>
      <Popover.Target>
        <Button onClick={toggle} rightSection={<ChevronDown />} px={8}>
          {label}
        </Button>
      </Popover.Target>
      <Popover.Dropdown>{children(close)}</Popover.Dropdown>
    </Popover>
  );
}

export function TextFilter({
  label,
  chosen,
  onChange,
  example,
  hints,
}: Filter & { example: string; hints: string[] }) {
  return (
    <FilterMenu label={label}>
      {(close) => (
        <form
          action={(form) => {
            const condition = String(form.get("condition")).trim();
            if (condition) onChange([...new Set([...chosen, condition])]);
            close();
          }}
        >
          <Group gap="xs" align="end">
            <Autocomplete
              name="condition"
              label="Condition"
              description={`Such as ${example}`}
              data={[...new Set(hints)]}
              limit={50}
              w={300}
              comboboxProps={{ withinPortal: false }}
            />
            <Button type="submit" variant="filled">
              Add filter
            </Button>
          </Group>
        </form>
      )}
    </FilterMenu>
  );
}
