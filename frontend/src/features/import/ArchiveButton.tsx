import { FileInput, TextInput } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import { DialogButton } from "@/components/DialogButton";
import { Form, type Typed } from "@/components/Form";
import { ApiError, api, dataOf } from "@/lib/api";

export function ArchiveButton() {
  return <DialogButton label="Import a run's archive">{() => <ArchiveForm />}</DialogButton>;
}

function ArchiveForm() {
  const navigate = useNavigate();
  const [file, setFile] = useState<File | null>(null);
  async function send(typed: Typed) {
    if (!file) throw new ApiError("Choose an archive first.", 422);
    const params = { query: { experiment: typed("experiment").trim() || null, wait: 3 } };
    const headers = { "Content-Type": "application/octet-stream" };
    return dataOf(api.POST("/api/v1/archives", { params, headers, body: "", bodySerializer: () => file }));
  }
  return (
    <Form
      submitLabel="Import"
      send={send}
      onDone={({ run }) => navigate({ to: "/runs/$id", params: { id: String(run.id) } })}
    >
      {(field) => (
        <>
          <FileInput
            label="Archive"
            description="From “Download archive” under More on a run's page."
            placeholder="Choose a file"
            onChange={setFile}
            data-autofocus
          />
          <TextInput
            {...field("experiment")}
            label="Experiment"
            placeholder="The one that the archive names"
          />
        </>
      )}
    </Form>
  );
}
