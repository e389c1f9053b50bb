import { ActionIcon, Button, Menu } from "@mantine/core";
import { Download, FileText, Pin as PinIcon } from "lucide-react";
import { useState } from "react";
import { Dialog } from "@/components/Dialog";
import { Refusal } from "@/components/Refusal";
import { api, type Schemas } from "@/lib/api";
import type { paths } from "@/lib/api.gen";
import { useHasRole } from "@/lib/session";
import { PinDialog } from "./PinDialog";
import { useHtmlDownload } from "./useHtmlDownload";

/** `query` is that of the GET which the view is drawn from. */
export type Pin = { view: Schemas["PinIn"]["view"]; title: string; query: object };

type CompareQuery = paths["/api/v1/compare/html"]["get"]["parameters"]["query"];

export function PinButton(pin: Pin) {
  const mayPin = useHasRole("member");
  const [isOpen, setOpen] = useState(false);
  const open = mayPin ? () => setOpen(true) : undefined;
  return (
    <>
      {pin.view === "compare" ? (
        <ComparisonMenu query={pin.query as CompareQuery} onPin={open} />
      ) : (
        mayPin && (
          <ActionIcon
            size="sm"
            aria-label={`Pin ${pin.title}`}
            aria-haspopup="dialog"
            title="Pin to a report"
            onClick={open}
          >
            <PinIcon />
          </ActionIcon>
        )
      )}
      <Dialog opened={isOpen} onClose={() => setOpen(false)} title="Pin to a report">
        <PinDialog {...pin} />
      </Dialog>
    </>
  );
}

function ComparisonMenu({ query, onPin }: { query: CompareQuery; onPin?: () => void }) {
  const download = useHtmlDownload(() =>
    api.GET("/api/v1/compare/html", { params: { query }, parseAs: "blob" }),
  );
  return (
    <>
      <Menu shadow="md" position="bottom-end">
        <Menu.Target>
          <Button leftSection={<FileText />} loading={download.isPending}>
            Write up
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          {onPin && (
            <Menu.Item leftSection={<PinIcon />} onClick={onPin}>
              Pin to a report
            </Menu.Item>
          )}
          <Menu.Item leftSection={<Download />} onClick={() => download.mutate()}>
            Download HTML
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
      <Refusal title="Download HTML" of={download} />
    </>
  );
}
