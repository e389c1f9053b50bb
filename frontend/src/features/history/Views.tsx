import { Button, Checkbox, Menu, Text, TextInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { Check, ChevronDown } from "lucide-react";
import { ActionButton } from "@/components/ActionButton";
import { Dialog } from "@/components/Dialog";
import { Form, type Typed } from "@/components/Form";
import { api } from "@/lib/api";
import { searchOf, viewsQuery } from "@/lib/history";
import { type Search, stringifySearch } from "@/lib/search";
import { useHasRole } from "@/lib/session";
import { useHistoryQuery } from "./useHistoryQuery";

function spelled(search: Search) {
  const pairs = stringifySearch(search).slice(1).split("&");
  return pairs
    .filter((pair) => pair !== "sort=id")
    .sort()
    .join("&");
}

export function useViews() {
  const { search } = useHistoryQuery();
  const views = useQuery(viewsQuery).data ?? [];
  return { views, shown: views.find((view) => spelled(searchOf(view.query)) === spelled(search)) };
}

export function Views() {
  const { views, shown } = useViews();
  const navigate = useNavigate();
  const isAdmin = useHasRole("admin");
  const [isSaving, { open, close }] = useDisclosure();
  return (
    <>
      {shown && (shown.is_own || isAdmin) && (
        <ActionButton
          action={() => api.DELETE("/api/v1/views/{view_id}", { params: { path: { view_id: shown.id } } })}
          confirm={`The view “${shown.name}” goes${shown.shared ? ", for everyone" : ""}. Its runs stay.`}
        >
          Delete view
        </ActionButton>
      )}
      <Menu position="bottom-end" shadow="md" width={280}>
        <Menu.Target>
          <Button rightSection={<ChevronDown />} px={8}>
            Views
          </Button>
        </Menu.Target>
        <Menu.Dropdown mah="70vh" style={{ overflowY: "auto" }}>
          <Menu.Item onClick={open}>Save this view…</Menu.Item>
          {views.length > 0 && <Menu.Divider />}
          {views.map((view) => (
            <Menu.Item
              key={view.id}
              onClick={() => navigate({ to: "/history", search: searchOf(view.query) })}
              rightSection={view === shown && <Check />}
            >
              <Text className="prose">{view.name}</Text>
              <Text c="dimmed" fz={12}>
                {view.shared ? `Shared by ${view.is_own ? "you" : view.owner}` : "Only for you"}
              </Text>
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
      <Dialog opened={isSaving} onClose={close} title="Save this view" size="md">
        <SaveForm onDone={close} />
      </Dialog>
    </>
  );
}

function SaveForm({ onDone }: { onDone: () => void }) {
  const { view } = useHistoryQuery();
  const { shown } = useViews();
  const mayShare = useHasRole("member");
  const own = shown?.is_own ? shown : undefined;
  const save = (typed: Typed) =>
    api.POST("/api/v1/views", {
      body: { name: typed("name"), shared: Boolean(typed("shared")), query: view },
    });
  return (
    <Form submitLabel="Save" send={save} onDone={onDone}>
      {(field) => (
        <>
          <TextInput
            {...field("name")}
            label="Name"
            description="Keeps the filters, the columns and the order. It replaces your view of the same name."
            defaultValue={own?.name}
            data-autofocus
          />
          {mayShare && (
            <Checkbox {...field("shared")} label="Share with the team" defaultChecked={own?.shared} />
          )}
        </>
      )}
    </Form>
  );
}
