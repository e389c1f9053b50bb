import { Dialog } from "./Dialog";
import { Notice } from "./Notice";

/** Why a mutation failed, for an item of a menu, which is gone by then. */
export function Refusal({ title, of }: { title: string; of: { error: Error | null; reset: () => void } }) {
  return (
    <Dialog opened={of.error !== null} onClose={of.reset} title={title} size="md">
      <Notice tone="bad">{of.error?.message}</Notice>
    </Dialog>
  );
}
