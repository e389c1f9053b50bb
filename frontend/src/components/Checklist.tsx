import { Button, Checkbox, Popover, Stack, Text, TextInput } from "@mantine/core";
import { ChevronDown } from "lucide-react";
import { type ReactElement, useState } from "react";
import { toggled } from "@/lib/search";

type Option = { value: string; label: string };

type Props = {
  label: string;
  options: (Option | string)[];
  chosen: string[];
  most?: number;
  onChange: (chosen: string[]) => void;
  /** In place of a button with the label. */
  children?: ReactElement;
};

const MOST_LISTED = 60;
const FEW = 10;

/** Ticks among what may be hundreds of charts, metrics or hosts. */
export function Checklist({ children, ...list }: Props) {
  return (
    <Popover shadow="md" position="bottom-start" trapFocus returnFocus>
      <Popover.Target>
        {children ?? (
          <Button rightSection={<ChevronDown />} px={8}>
            {list.label}
          </Button>
        )}
      </Popover.Target>
      <Popover.Dropdown>
        <Ticks {...list} />
      </Popover.Dropdown>
    </Popover>
  );
}

function Ticks({ label, options, chosen, most = Number.POSITIVE_INFINITY, onChange }: Props) {
  const [search, setSearch] = useState("");
  // As they were on opening, so that a row does not move when it is ticked.
  const [first] = useState(chosen);
  const words = search.toLowerCase().split(/\s+/);
  const offered = options.map((one) => (typeof one === "string" ? { value: one, label: one } : one));
  // What the address names can be unticked, even if it is no longer on offer.
  const gone = first.filter((value) => !offered.some((one) => one.value === value));
  const isLong = options.length > FEW;
  const found = [...offered, ...gone.map((value) => ({ value, label: value }))]
    .filter((option) => words.every((word) => option.label.toLowerCase().includes(word)))
    .sort((a, b) => (isLong ? Number(first.includes(b.value)) - Number(first.includes(a.value)) : 0));
  return (
    <Stack gap={8} w={isLong ? 320 : undefined} maw={320}>
      {isLong && (
        <TextInput
          type="search"
          aria-label={`Search in ${label}`}
          placeholder="Search"
          value={search}
          onChange={(event) => setSearch(event.currentTarget.value)}
        />
      )}
      <Stack gap={8} mah={340} p={2} style={{ overflowY: "auto", overflowWrap: "anywhere" }}>
        {found.slice(0, MOST_LISTED).map((option) => (
          <Checkbox
            key={option.value}
            label={option.label}
            checked={chosen.includes(option.value)}
            disabled={chosen.length >= most && !chosen.includes(option.value)}
            onChange={() => onChange(toggled(chosen, option.value))}
          />
        ))}
        {found.length > MOST_LISTED && (
          <Text c="dimmed">Search to find the other {found.length - MOST_LISTED}.</Text>
        )}
        {found.length === 0 && (
          <Text c="dimmed">{search ? "Nothing matches." : "There is nothing to choose."}</Text>
        )}
      </Stack>
    </Stack>
  );
}
