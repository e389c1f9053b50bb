import { Table, VisuallyHidden } from "@mantine/core";
import type { Key, ReactNode } from "react";
import { focusableIfScrolling } from "@/lib/scrolling";

export type Column<Row> = {
  title: string;
  cell: (row: Row) => ReactNode;
  /** Shown in place of the title; null leaves the title to screen readers. */
  header?: ReactNode;
  /** Aligned right and never wrapped. */
  isNumber?: boolean;
  /** Left out where the table is narrow, as in a preview. */
  isDetail?: boolean;
  width?: number | string;
};

type Props<Row> = {
  label: string;
  rows: readonly Row[];
  rowKey: (row: Row) => Key;
  /** False stands for a column that is left out. */
  columns: (Column<Row> | false)[];
  isSelected?: (row: Row) => boolean;
};

export function DataTable<Row>({ label, rows, rowKey, columns, isSelected }: Props<Row>) {
  const shown = columns.filter((column) => column !== false);
  const classOf = (column: Column<Row>) =>
    [column.isNumber && "number", column.isDetail && "detail"].filter(Boolean).join(" ") || undefined;
  return (
    <div className="panel" ref={focusableIfScrolling}>
      <Table aria-label={label} highlightOnHover>
        <Table.Thead>
          <Table.Tr>
            {shown.map((column, index) => (
              <Table.Th key={index} scope="col" w={column.width} className={classOf(column)}>
                {column.header === null ? (
                  <VisuallyHidden>{column.title}</VisuallyHidden>
                ) : (
                  (column.header ?? column.title)
                )}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.map((row) => (
            <Table.Tr key={rowKey(row)} bg={isSelected?.(row) ? "var(--selected)" : undefined}>
              {shown.map((column, index) => (
                <Table.Td key={index} className={classOf(column)}>
                  {column.cell(row)}
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </div>
  );
}
