import { SimpleGrid, Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { Section } from "@/components/Page";
import { useHasRole } from "@/lib/session";

const STEPS = [
  {
    to: "/hosts",
    title: "Add your hosts",
    about: "A host needs only sshd. Until then, local is this server.",
  },
  {
    to: "/experiments",
    title: "Choose an experiment",
    about: "Run a ready one from a form, or write your own.",
  },
  { to: "/import", title: "Paste results", about: "Chart and compare output that you already have." },
] as const;

/** For a server that has only the demo's runs. */
export function FirstSteps() {
  if (!useHasRole("member")) return null;
  return (
    <Section
      title="Start here"
      about="The runs below are a demo on this server. Open one, or start your own work."
    >
      <SimpleGrid cols={{ base: 1, sm: 3 }} spacing="sm">
        {STEPS.map(({ to, title, about }) => (
          <Text key={to} component="div" className="panel" px="sm" py="xs">
            <Text span fw={500}>
              <Link to={to}>{title}</Link>
            </Text>
            <Text c="dimmed">{about}</Text>
          </Text>
        ))}
      </SimpleGrid>
    </Section>
  );
}
