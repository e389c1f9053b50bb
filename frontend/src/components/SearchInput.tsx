import { TextInput, type TextInputProps } from "@mantine/core";
import { useDebouncedCallback, useHotkeys } from "@mantine/hooks";
import { Search } from "lucide-react";
import { useEffect, useRef } from "react";

type Props = Omit<TextInputProps, "label"> & {
  label: string;
  /** What is searched for now, which Back or a link may change. */
  text: string | undefined;
  onSearch: (text: string | undefined) => void;
  hotkey?: string;
};

/** Searches once the typing pauses. */
export function SearchInput({ label, text = "", onSearch, hotkey, ...rest }: Props) {
  const input = useRef<HTMLInputElement>(null);
  const searchSoon = useDebouncedCallback(onSearch, 200);
  useHotkeys(hotkey ? [[hotkey, () => input.current?.focus()]] : []);
  useEffect(() => {
    // While someone types, the box is ahead of the search.
    if (input.current && input.current !== document.activeElement) input.current.value = text;
  }, [text]);
  return (
    <TextInput
      ref={input}
      type="search"
      aria-label={label}
      aria-keyshortcuts={hotkey}
      maxLength={200}
      leftSection={<Search />}
      onChange={(event) => searchSoon(event.currentTarget.value || undefined)}
      {...rest}
    />
  );
}
