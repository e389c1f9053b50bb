import { Checklist } from "@/components/Checklist";
import { useFacets } from "./useFacets";
import { useHistoryQuery } from "./useHistoryQuery";

export function Columns() {
  const { view, change } = useHistoryQuery();
  const { metrics, params, labels } = useFacets(view.experiment);
  const choices = [
    ...Object.keys(params).map((name) => `param:${name}`),
    ...Object.keys(labels).map((name) => `label:${name}`),
    ...metrics,
  ];
  return (
    <Checklist
      label="Columns"
      options={choices}
      chosen={view.column}
      onChange={(column) => change({ column })}
    />
  );
}
