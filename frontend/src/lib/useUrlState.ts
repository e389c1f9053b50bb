import { useNavigate, useSearch } from "@tanstack/react-router";
import { type Search, searchReader } from "./search";

export function useUrlState() {
  const search: Search = useSearch({ strict: false });
  const navigate = useNavigate();
  return {
    ...searchReader(search),
    /** `replace` keeps small changes, such as typing, out of the browser's history. */
    set(changes: Search, { replace = false } = {}) {
      void navigate({
        to: ".",
        search: (old: Search) => ({ ...old, ...changes }),
        replace,
        resetScroll: false,
      });
    },
  };
}
