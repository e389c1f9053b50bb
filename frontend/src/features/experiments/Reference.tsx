import { Button } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import type { ReactCodeMirrorRef } from "@uiw/react-codemirror";
import { useRef } from "react";
import { Dialog } from "@/components/Dialog";
import everyKey from "./every-key.yaml?raw";
import { YamlEditor } from "./YamlEditor";

/** An annotated spec to copy from, since the manual is not among the pages. */
export function Reference() {
  const [opened, { open, close }] = useDisclosure();
  const editor = useRef<ReactCodeMirrorRef>(null);
  return (
    <>
      <Button aria-haspopup="dialog" onClick={open}>
        Show every key
      </Button>
      <Dialog opened={opened} onClose={close} title="A spec with every key" size="60rem">
        <YamlEditor ref={editor} source={everyKey} problems={[]} readOnly />
      </Dialog>
    </>
  );
}
