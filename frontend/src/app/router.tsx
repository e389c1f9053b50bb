import { Button } from "@mantine/core";
import {
  createRootRoute,
  createRoute,
  createRouter,
  Link,
  lazyRouteComponent as lazy,
  type RouteComponent,
} from "@tanstack/react-router";
import { loadPlotly } from "@/components/charts/plotly";
import { Empty } from "@/components/Empty";
import { prefetchComparison } from "@/features/compare/requests";
import { runQuery } from "@/features/run/queries";
import { queryClient } from "@/lib/queryClient";
import { parseSearch, type Search, type SearchReader, searchReader, stringifySearch } from "@/lib/search";
import { sessionQuery } from "@/lib/session";
import { Shell } from "./Shell";

const root = createRootRoute({ validateSearch: (search): Search => search as Search });

const signedIn = createRoute({
  getParentRoute: () => root,
  id: "signed-in",
  component: Shell,
  // Ahead of the page's own requests, since nothing is drawn without it.
  beforeLoad: () => void queryClient.prefetchQuery(sessionQuery),
});

type Needs = {
  hasCharts?: boolean;
  prefetch?: (url: SearchReader, params: Record<string, string>) => unknown;
};

function page<Path extends string>(
  path: Path,
  component: RouteComponent,
  { hasCharts, prefetch }: Needs = {},
) {
  return createRoute({
    getParentRoute: () => signedIn,
    path,
    component,
    // Nothing is awaited: the server works on the data while the browser starts Plotly and the page.
    beforeLoad({ cause, search, params }) {
      if (hasCharts) void loadPlotly();
      if (cause === "enter") prefetch?.(searchReader(search), params);
    },
    remountDeps: ({ params }) => params,
  });
}

const routeTree = root.addChildren([
  createRoute({
    getParentRoute: () => root,
    path: "/join",
    component: lazy(() => import("@/features/access/JoinPage"), "JoinPage"),
  }),
  createRoute({
    getParentRoute: () => root,
    path: "/reset",
    component: lazy(() => import("@/features/access/ResetPage"), "ResetPage"),
  }),
  createRoute({
    getParentRoute: () => root,
    path: "/shared",
    component: lazy(() => import("@/features/reports/SharedPage"), "SharedPage"),
  }),
  signedIn.addChildren([
    page(
      "/",
      lazy(() => import("@/features/home/HomePage"), "HomePage"),
    ),
    page(
      "/history",
      lazy(() => import("@/features/history/HistoryPage"), "HistoryPage"),
    ),
    page(
      "/trends",
      lazy(() => import("@/features/trends/TrendsPage"), "TrendsPage"),
      { hasCharts: true },
    ),
    page(
      "/schedules",
      lazy(() => import("@/features/schedules/SchedulesPage"), "SchedulesPage"),
    ),
    page(
      "/status",
      lazy(() => import("@/features/status/StatusPage"), "StatusPage"),
    ),
    page(
      "/runs/new",
      lazy(() => import("@/features/new-run/NewRunPage"), "NewRunPage"),
    ),
    page(
      "/runs/$id",
      lazy(() => import("@/features/run/RunPage"), "RunPage"),
      { hasCharts: true, prefetch: (_, { id }) => queryClient.prefetchQuery(runQuery(Number(id))) },
    ),
    page(
      "/compare",
      lazy(() => import("@/features/compare/ComparePage"), "ComparePage"),
      { hasCharts: true, prefetch: prefetchComparison },
    ),
    page(
      "/import",
      lazy(() => import("@/features/import/NewImportPage"), "NewImportPage"),
    ),
    page(
      "/imports/$id",
      lazy(() => import("@/features/import/ImportPage"), "ImportPage"),
      { hasCharts: true },
    ),
    page(
      "/artifacts/$id",
      lazy(() => import("@/features/source/SourcePage"), "SourcePage"),
    ),
    page(
      "/reports",
      lazy(() => import("@/features/reports/ReportsPage"), "ReportsPage"),
    ),
    page(
      "/reports/new",
      lazy(() => import("@/features/reports/ReportPage"), "NewReportPage"),
    ),
    page(
      "/reports/$id",
      lazy(() => import("@/features/reports/ReportPage"), "ReportPage"),
    ),
    page(
      "/queue",
      lazy(() => import("@/features/queue/QueuePage"), "QueuePage"),
    ),
    page(
      "/experiments",
      lazy(() => import("@/features/experiments/ExperimentsPage"), "ExperimentsPage"),
    ),
    page(
      "/experiments/$name",
      lazy(() => import("@/features/experiments/ExperimentPage"), "ExperimentPage"),
    ),
    page(
      "/new-experiment",
      lazy(() => import("@/features/experiments/NewExperimentPage"), "NewExperimentPage"),
    ),
    page(
      "/hosts",
      lazy(() => import("@/features/hosts/HostsPage"), "HostsPage"),
    ),
    page(
      "/hosts/$name",
      lazy(() => import("@/features/hosts/HostPage"), "HostPage"),
    ),
    page(
      "/settings",
      lazy(() => import("@/features/settings/SettingsPage"), "SettingsPage"),
    ),
    page(
      "/docs",
      lazy(() => import("@/features/docs/DocsPage"), "DocsPage"),
    ),
  ]),
]);

export const router = createRouter({
  routeTree,
  parseSearch,
  stringifySearch,
  scrollRestoration: true,
  defaultPreload: "intent",
  defaultNotFoundComponent: () => (
    <Empty title="There is no such page">
      Check the address, or go to the <Link to="/history">history</Link>.
    </Empty>
  ),
  defaultErrorComponent: ({ error }) => (
    <Empty title="This page failed" action={<Button onClick={() => window.location.reload()}>Reload</Button>}>
      {String(error)}
    </Empty>
  ),
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}
