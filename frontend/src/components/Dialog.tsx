import { Modal, type ModalProps } from "@mantine/core";
import { useEffect, useState } from "react";

/**
 * Appears and goes at once. A click beside it leaves it open, since that would lose what was typed or is
 * shown only once. Keep it mounted and switch `opened`: only then does the focus go back to its button.
 */
export function Dialog({ opened, ...modal }: ModalProps) {
  // A page may hold hundreds, so each costs nothing until it is used. Mantine must still see it closed first.
  const [isUsed, setUsed] = useState(false);
  useEffect(() => setUsed((was) => was || opened), [opened]);
  if (!opened && !isUsed) return null;
  return (
    <Modal
      opened={opened && isUsed}
      transitionProps={{ duration: 0 }}
      closeOnClickOutside={false}
      {...modal}
    />
  );
}
