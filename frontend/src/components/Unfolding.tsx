import { type ReactNode, useEffect, useRef, useState } from "react";

type Props = { hasProblem: boolean; startsOpen?: boolean; className?: string; children: ReactNode };

/** A `details` around fields. It opens to show a problem, and only the user folds it. */
export function Unfolding({ hasProblem, startsOpen = false, ...rest }: Props) {
  const details = useRef<HTMLDetailsElement>(null);
  const [wasOpenAtFirst] = useState(startsOpen);
  // After every render, since the user may have folded it over a problem and sent the form again.
  useEffect(() => {
    if (hasProblem && details.current) details.current.open = true;
  });
  return <details ref={details} open={wasOpenAtFirst} {...rest} />;
}
