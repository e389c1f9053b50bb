import { Group, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { ActionButton } from "@/components/ActionButton";
import { ButtonLink } from "@/components/ButtonLink";
import { Loaded } from "@/components/Loaded";
import { Section } from "@/components/Page";
import { api, dataOf, type Schemas } from "@/lib/api";
import { formatValue } from "@/lib/format";
import { describeRemoval } from "./removal";

type Rules = Schemas["RetentionOut"];

export function Trash({ rules, unusedBytes }: { rules: Rules; unusedBytes: number }) {
  const trash = useQuery({
    queryKey: ["storage", "trash", rules.applied_at],
    queryFn: () => dataOf(api.GET("/api/v1/storage/trash")),
  });
  const uploads = unusedBytes ? `, and ${formatValue(unusedBytes, "B")} of uploads that nothing uses` : "";
  const what = trash.data ? `${describeRemoval(trash.data)}${uploads}` : "";
  const actions = (
    <Group gap="xs">
      <ButtonLink to="/history" search={{ trashed: "true" }}>
        Open the trash
      </ButtonLink>
      <ActionButton
        action={() => api.POST("/api/v1/storage/trash/empty")}
        confirm={`This deletes ${what}. Only a backup can bring them back.`}
        disabled={rules.working || !(trash.data?.runs || unusedBytes)}
      >
        Empty the trash
      </ActionButton>
    </Group>
  );
  return (
    <Section title="Trash">
      <Loaded query={trash}>
        {() => <Text role="status">{rules.working ? "Removing…" : `Emptying it deletes ${what}.`}</Text>}
      </Loaded>
      {actions}
    </Section>
  );
}
