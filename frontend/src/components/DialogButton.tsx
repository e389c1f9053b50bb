import { Button, type ButtonProps } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import type { ReactNode } from "react";
import { Dialog } from "./Dialog";

type Props = Omit<ButtonProps, "children"> & { label: string; children: (close: () => void) => ReactNode };

export function DialogButton({ label, children, ...button }: Props) {
  const [opened, { open, close }] = useDisclosure();
  return (
    <>
      <Button {...button} aria-haspopup="dialog" onClick={open}>
        {label}
      </Button>
      <Dialog opened={opened} onClose={close} title={label}>
        {children(close)}
      </Dialog>
    </>
  );
}
