import { yaml } from "@codemirror/lang-yaml";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import CodeMirror, { EditorView, type ReactCodeMirrorRef } from "@uiw/react-codemirror";
import { type RefObject, useEffect } from "react";
import type { Problem } from "@/lib/api";
import { useScheme } from "@/lib/useScheme";

type Props = {
  ref: RefObject<ReactCodeMirrorRef | null>;
  source: string;
  onChange?: (source: string) => void;
  problems: Problem[];
  readOnly: boolean;
};

const EXTENSIONS = [
  yaml(),
  lintGutter(),
  EditorView.lineWrapping,
  EditorView.contentAttributes.of({ "aria-label": "Spec", tabindex: "0" }),
  EditorView.theme({
    "&.cm-editor": { fontSize: "12.5px", backgroundColor: "transparent" },
    "&.cm-editor .cm-scroller": { fontFamily: "var(--mantine-font-family-monospace)", lineHeight: "1.55" },
    "&.cm-editor .cm-gutters": {
      backgroundColor: "var(--recess)",
      borderColor: "var(--line)",
      color: "var(--mantine-color-dimmed)",
    },
  }),
];
const SETUP = {
  foldGutter: false,
  highlightActiveLine: false,
  highlightActiveLineGutter: false,
  autocompletion: false,
};

/** The text may have become shorter since the server numbered the line. */
function lineAt({ state: { doc } }: EditorView, number: number | null | undefined) {
  return doc.line(Math.min(Math.max(number ?? 1, 1), doc.lines));
}

export function goToLine(editor: ReactCodeMirrorRef | null, number: number | null | undefined) {
  editor?.view?.dispatch({ selection: { anchor: lineAt(editor.view, number).to }, scrollIntoView: true });
  editor?.view?.focus();
}

export function YamlEditor({ ref, source, onChange, problems, readOnly }: Props) {
  useEffect(() => {
    const view = ref.current?.view;
    if (!view) return;
    const diagnostics = problems.map(({ line, message }): Diagnostic => {
      const { from, to } = lineAt(view, line);
      return { from, to, message, severity: "error" };
    });
    view.dispatch(setDiagnostics(view.state, diagnostics));
  }, [ref, problems]);
  return (
    <CodeMirror
      ref={ref}
      value={source}
      onChange={onChange}
      readOnly={readOnly}
      theme={useScheme()}
      extensions={EXTENSIONS}
      basicSetup={SETUP}
      // Tab moves on, as it does everywhere else; YAML has no use for it.
      indentWithTab={false}
      height="calc(100vh - 11rem)"
    />
  );
}
