import { Button, FileButton, Group, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Upload } from "lucide-react";
import { uploadFile } from "@/lib/api";

export function UploadButton({
  label,
  onUploaded,
}: {
  label: string;
  onUploaded: (name: string, sha256: string) => void;
}) {
  const upload = useMutation({
    mutationFn: (file: File) => uploadFile(file),
    onSuccess: ({ sha256 }, file) => onUploaded(file.name, sha256),
  });
  return (
    <Group gap="xs">
      <FileButton
        key={upload.submittedAt}
        onChange={(file) => file && upload.mutate(file)}
        inputProps={{ "aria-label": label }}
      >
        {(props) => (
          <Button {...props} leftSection={<Upload />} loading={upload.isPending}>
            {label}
          </Button>
        )}
      </FileButton>
      {upload.error && (
        <Text c="var(--mantine-color-error)" role="alert">
          {upload.error.message}
        </Text>
      )}
    </Group>
  );
}
