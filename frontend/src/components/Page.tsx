import { Group, Stack, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { type ReactNode, useId } from "react";

type Props = { title: string; about?: ReactNode; actions?: ReactNode; children: ReactNode };

function Heading({
  title,
  about,
  actions,
  order,
  id,
}: Omit<Props, "children"> & { order: 1 | 2; id?: string }) {
  return (
    <Group justify="space-between" align={order === 1 ? "start" : about ? "end" : "center"} gap="xs">
      <div style={{ flex: "1 1 16rem", minWidth: 0 }}>
        <Title order={order} id={id} className="prose">
          {title}
        </Title>
        {about && (
          <div className="muted" style={{ marginTop: 2 }}>
            {about}
          </div>
        )}
      </div>
      <Group gap="xs">{actions}</Group>
    </Group>
  );
}

export function Page({ children, ...heading }: Props) {
  useDocumentTitle(`${heading.title} · Tailbook`);
  return (
    <Stack gap="md">
      <Heading order={1} {...heading} />
      {children}
    </Stack>
  );
}

export function Section({ children, ...heading }: Props) {
  const id = useId();
  return (
    <Stack component="section" aria-labelledby={id} gap={8} mt={4} miw={0}>
      <Heading order={2} id={id} {...heading} />
      {children}
    </Stack>
  );
}
