import { Button } from "@mantine/core";
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { ButtonLink } from "@/components/ButtonLink";
import { DataTable } from "@/components/DataTable";
import { Empty } from "@/components/Empty";
import { Loaded } from "@/components/Loaded";
import { Moment } from "@/components/Moment";
import { Page } from "@/components/Page";
import { SearchInput } from "@/components/SearchInput";
import { api, dataOf, type Schemas } from "@/lib/api";
import { useHasRole } from "@/lib/session";
import { useUrlState } from "@/lib/useUrlState";

export function ReportsPage() {
  const url = useUrlState();
  const mayWrite = useHasRole("member");
  const query = { q: url.one("q"), trashed: url.one("trashed") === "true" };
  const pages = useInfiniteQuery({
    queryKey: ["reports", "pages", query],
    queryFn: ({ pageParam }) =>
      dataOf(api.GET("/api/v1/reports", { params: { query: { ...query, cursor: pageParam } } })),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => page.next_cursor ?? undefined,
    select: (data) => data.pages.flatMap(({ items }) => items),
    placeholderData: keepPreviousData,
  });
  const actions = (
    <>
      <SearchInput
        label="Search reports"
        placeholder="Search titles and text"
        text={query.q}
        onSearch={(q) => url.set({ q }, { replace: true })}
      />
      <Button
        variant={query.trashed ? "light" : "default"}
        aria-pressed={query.trashed}
        onClick={() => url.set({ trashed: query.trashed ? undefined : "true" })}
      >
        Trash
      </Button>
      {mayWrite && (
        <ButtonLink to="/reports/new" variant="filled">
          New report
        </ButtonLink>
      )}
    </>
  );
  const empty =
    query.q || query.trashed ? (
      <Empty title="No such report">Try other words, or look in or out of the trash.</Empty>
    ) : (
      <Empty title="No reports yet">
        A report is Markdown with live charts and tables. Press the pin on a chart to start one.
      </Empty>
    );
  return (
    <Page title="Reports" actions={actions}>
      <Loaded query={pages}>{(rows) => (rows.length ? <ReportTable rows={rows} /> : empty)}</Loaded>
      {pages.hasNextPage && (
        <Button mx="auto" loading={pages.isFetchingNextPage} onClick={() => pages.fetchNextPage()}>
          Show more
        </Button>
      )}
    </Page>
  );
}

function ReportTable({ rows }: { rows: Schemas["ReportSummary"][] }) {
  return (
    <DataTable
      label="Reports"
      rows={rows}
      rowKey={({ id }) => id}
      columns={[
        {
          title: "Title",
          cell: ({ id, title }) => (
            <Link to="/reports/$id" params={{ id: String(id) }} className="prose">
              {title}
            </Link>
          ),
        },
        { title: "Runs", isNumber: true, width: 80, cell: ({ run_ids }) => run_ids.length },
        { title: "Version", isNumber: true, width: 80, cell: ({ version }) => version },
        { title: "Saved by", width: "20%", cell: ({ author }) => author },
        { title: "Saved", width: 130, cell: ({ saved_at }) => <Moment at={saved_at} /> },
      ]}
    />
  );
}
