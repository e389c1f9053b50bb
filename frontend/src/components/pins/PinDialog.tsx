import { NativeSelect, Stack, Text, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { ButtonLink } from "@/components/ButtonLink";
import { Copyable } from "@/components/Copyable";
import { Form, type Typed } from "@/components/Form";
import { Loaded } from "@/components/Loaded";
import { Notice } from "@/components/Notice";
import { api, dataOf, type Schemas } from "@/lib/api";
import type { Pin } from "./PinButton";

const NEW_REPORT = "new";

function writePin(pin: Pin) {
  return dataOf(api.POST("/api/v1/pin", { body: pin as Schemas["PinIn"] }));
}

export function PinDialog(pin: Pin) {
  const [saved, setSaved] = useState<Schemas["ReportOut"]>();
  // Never the report that was saved last by default: that may be anyone's.
  const [target, setTarget] = useState(NEW_REPORT);
  const written = useQuery({ queryKey: ["pin text", pin], queryFn: () => writePin(pin) });
  const reports = useQuery({ queryKey: ["reports", {}], queryFn: () => dataOf(api.GET("/api/v1/reports")) });

  async function send(typed: Typed) {
    const { text } = await writePin({ ...pin, title: typed("caption") });
    const params = { path: { report_id: Number(target) } };
    return dataOf(
      target === NEW_REPORT
        ? api.POST("/api/v1/reports", { body: { title: typed("title"), text: `${text}\n` } })
        : api.POST("/api/v1/reports/{report_id}/append", { params, body: { text } }),
    );
  }

  if (saved) {
    const open = (
      <ButtonLink to="/reports/$id" params={{ id: String(saved.id) } as never} autoFocus>
        Open the report
      </ButtonLink>
    );
    return (
      <Notice tone="good" action={open}>
        Pinned to {saved.title}.
      </Notice>
    );
  }
  const existing = reports.data?.items.map(({ id, title }) => ({ value: String(id), label: title })) ?? [];
  return (
    <Stack>
      <Form submitLabel="Pin" send={send} onDone={setSaved}>
        {(field) => (
          <>
            <NativeSelect
              label="Report"
              data-autofocus
              value={target}
              data={[{ value: NEW_REPORT, label: "A new report" }, ...existing]}
              error={reports.error?.message}
              onChange={(event) => setTarget(event.currentTarget.value)}
            />
            {target === NEW_REPORT && <TextInput {...field("title")} label="Title of the report" required />}
            <TextInput {...field("caption")} label="Caption" defaultValue={pin.title} />
          </>
        )}
      </Form>
      <Text c="dimmed" mb={-8}>
        Or paste this anywhere in a report:
      </Text>
      <Loaded query={written}>{({ text }) => <Copyable label="The pin as Markdown" text={text} />}</Loaded>
    </Stack>
  );
}
