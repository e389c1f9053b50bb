import { Group, Stack, Text } from "@mantine/core";
import { groupColour } from "@/components/charts/palette";
import { Swatch } from "@/components/charts/Swatch";
import type { Schemas } from "@/lib/api";
import { formatRange, formatValue, plural } from "@/lib/format";
import { useScheme } from "@/lib/useScheme";
import classes from "./layers.module.css";

type Props = { stack: Schemas["StackOut"]; label: string | undefined; longest: number };

const time = (seconds: number) => formatValue(seconds, "s");
const unbroken = (text: string) => text.replace(" ", "\u00a0");
const sized = (seconds: number, bytes: number | null) =>
  bytes === null ? time(seconds) : `${formatValue(bytes, "B")} in ${time(seconds)}`;

/** One bar a layer, each under the one that holds it. All stacks share the scale `longest`. */
export function LayerStack({ stack, label, longest }: Props) {
  const color = groupColour(stack.group, useScheme());
  const about = [
    `for each ${stack.per}`,
    stack.role && `on ${stack.role}`,
    stack.trials > 1 && `mean of ${plural(stack.trials, "trial")}`,
  ];
  return (
    <Stack component="figure" aria-label={`Layers of ${label}`} className="panel" m={0} p="sm" gap={8}>
      <Group component="figcaption" gap={6}>
        <Swatch group={stack.group} />
        <Text fw={600} className="prose">
          {label}
        </Text>
        <Text c="dimmed" fz={12}>
          {about.filter(Boolean).join(", ")}
        </Text>
      </Group>
      <table className={classes.layers}>
        <tbody>
          {stack.layers.map((layer) => (
            <tr key={layer.id}>
              <th scope="row">
                {layer.title}
                <small>
                  {layer.events !== null &&
                    layer.each !== null &&
                    `${formatValue(layer.events, null)} × ${time(layer.each)}`}
                  {layer.tool !== layer.id && layer.id !== "client" && ` by ${layer.tool}`}
                </small>
              </th>
              <td className={classes.track}>
                <div
                  className={classes.bar}
                  data-apart={!layer.is_nested || undefined}
                  style={{ color, width: `${(100 * layer.time) / longest}%` }}
                />
              </td>
              <td title={stack.trials > 1 ? `Trials: ${formatRange(layer.low, layer.high, "s")}` : undefined}>
                {time(layer.time)}
                <small>{layer.share === null ? "overlaps" : formatValue(layer.share, "ratio")}</small>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {stack.parts.length > 1 && (
        <Text c="dimmed" fz={12}>
          Split: {stack.parts.map((part) => `${unbroken(time(part.time))} ${part.place}`).join("; ")}.
        </Text>
      )}
      {stack.notes.map((note) => (
        <Text key={note} c="var(--warn)" fz={12}>
          {note}
        </Text>
      ))}
      {stack.references.length > 0 && <References stack={stack} />}
    </Stack>
  );
}

function References({ stack }: Pick<Props, "stack">) {
  return (
    <table className={classes.references}>
      <thead>
        <tr>
          <th scope="col">One I/O, beside {stack.reference_label}</th>
          <th scope="col">Here</th>
          <th scope="col">fio</th>
          <th scope="col">Ratio</th>
        </tr>
      </thead>
      <tbody>
        {stack.references.map(({ op, fio, size, traced, traced_size, ratio }) => (
          <tr key={op}>
            <th scope="row">{op}</th>
            <td>{traced === null ? <span className="muted">not seen</span> : sized(traced, traced_size)}</td>
            <td>{sized(fio, size)}</td>
            <td>{ratio !== null && `${formatValue(ratio, null)}×`}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
