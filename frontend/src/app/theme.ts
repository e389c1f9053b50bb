import { type CSSVariablesResolver, createTheme } from "@mantine/core";

const SMALL = { defaultProps: { size: "xs" } };
const FIELDS = ["TextInput", "PasswordInput", "Textarea", "NativeSelect", "Checkbox"];
// The list itself scrolls, not a box within it, so that assistive technology knows that the arrow keys do it.
const SUGGESTING = {
  defaultProps: { size: "xs", withScrollArea: false },
  styles: { options: { maxHeight: 220, overflowY: "auto" } },
};

export const theme = createTheme({
  fontFamily: "'Inter Variable', system-ui, sans-serif",
  fontSizes: { xs: "0.8125rem", sm: "0.8125rem", md: "0.8125rem", lg: "0.9375rem", xl: "1.125rem" },
  headings: {
    fontWeight: "600",
    sizes: { h1: { fontSize: "1.25rem" }, h2: { fontSize: "0.875rem" }, h3: { fontSize: "0.8125rem" } },
  },
  primaryColor: "indigo",
  primaryShade: 7,
  defaultRadius: 6,
  cursorType: "pointer",
  respectReducedMotion: true,
  colors: {
    dark: [
      "#e2e4e9",
      "#c0c4cc",
      "#9ba1ad",
      "#7d838f",
      "#31353d",
      "#272a31",
      "#1d2026",
      "#15171b",
      "#101114",
      "#0b0c0e",
    ],
  },
  components: {
    ...Object.fromEntries(FIELDS.map((name) => [name, SMALL])),
    Autocomplete: SUGGESTING,
    TagsInput: SUGGESTING,
    // The placeholder is a child that a menu may not have. Without it, the first item takes the focus.
    Menu: { defaultProps: { withInitialFocusPlaceholder: false } },
    Button: { defaultProps: { size: "xs", variant: "default", fw: 500 } },
    ActionIcon: { defaultProps: { variant: "subtle", color: "gray" } },
    Table: { defaultProps: { verticalSpacing: 6, horizontalSpacing: "sm" } },
    Modal: { defaultProps: { size: "lg", closeButtonProps: { "aria-label": "Close" } } },
  },
});

/** Every colour of text here has a contrast of 4.5 or more on every surface of its scheme. */
export const colours: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    "--mantine-color-text": "#1b1e24",
    "--mantine-color-dimmed": "#5f6673",
    "--mantine-color-placeholder": "#6b7280",
    "--mantine-color-error": "#c22a2a",
    "--mantine-color-anchor": "#3b5bdb",
    "--line": "#e4e6eb",
    "--recess": "#f7f8fa",
    "--selected": "#eaedfb",
    "--good": "#17753a",
    "--warn": "#945a00",
  },
  dark: {
    "--mantine-color-dimmed": "#9ba1ad",
    "--mantine-color-placeholder": "#8d93a0",
    "--mantine-color-error": "#ff8787",
    "--mantine-color-anchor": "#91a7ff",
    "--line": "#272a31",
    "--recess": "#101114",
    "--selected": "#20253d",
    "--good": "#63d184",
    "--warn": "#f0b84f",
  },
});
