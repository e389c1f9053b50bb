const NEAR_MS = 180 * 86_400_000; // within this, a day needs no year

// Made when first needed, since the first of them takes the browser some milliseconds.
let formats: Record<"near" | "far", Intl.DateTimeFormat> | undefined;

export function Moment({ at }: { at: string }) {
  formats ??= {
    near: new Intl.DateTimeFormat(undefined, {
      month: "short",
      day: "numeric",
      hour: "2-digit",
      minute: "2-digit",
      hourCycle: "h23",
    }),
    far: new Intl.DateTimeFormat(undefined, { dateStyle: "medium" }),
  };
  const date = new Date(at);
  const format = Math.abs(Date.now() - date.getTime()) < NEAR_MS ? formats.near : formats.far;
  return (
    <time dateTime={at} title={date.toString()} className="nowrap">
      {format.format(date)}
    </time>
  );
}
