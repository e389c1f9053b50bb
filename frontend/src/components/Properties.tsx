import { Box } from "@mantine/core";
import { Fragment, type ReactNode } from "react";

/** Names and values. A name without a value is left out. */
export function Properties({ items }: { items: Record<string, ReactNode> }) {
  const known = Object.entries(items).filter(
    ([, value]) => value !== null && value !== undefined && value !== false,
  );
  return (
    <Box
      component="dl"
      m={0}
      display="grid"
      style={{
        gridTemplateColumns: "minmax(7rem, max-content) 1fr",
        gap: "5px 16px",
        alignItems: "baseline",
      }}
    >
      {known.map(([name, value]) => (
        <Fragment key={name}>
          <dt className="muted">{name}</dt>
          <Box component="dd" m={0} miw={0} className="prose">
            {value === "" ? <span className="muted">empty</span> : value}
          </Box>
        </Fragment>
      ))}
    </Box>
  );
}
