import type { Namespace } from "../api/types";
import { commandIn, importCommand, shellWord } from "../commands";
import { canWrite, GLOBAL, useSession } from "../session";
import { Command, Empty } from "../ui/Empty";

export function NoProject() {
  const { user } = useSession();
  return user.admin ? (
    <Empty title="No project has a namespace yet">
      <p>A namespace holds one project's memory. Run these in the project's repository:</p>
      <Command>teamlore init</Command>
      <Command>teamlore import</Command>
    </Empty>
  ) : (
    <Empty title="You are in no project's namespace yet">
      <p>Ask an administrator to let you in:</p>
      <Command>{`teamlore namespace grant ${shellWord(user.name)} reader`}</Command>
    </Empty>
  );
}

/** The commands that fill an empty namespace. */
export function FirstSteps({ namespace }: { namespace: Namespace }) {
  const { namespaces } = useSession();
  if (namespaces.every((each) => each.name === GLOBAL)) return <NoProject />;
  const { name } = namespace;
  const steps = [
    {
      title: "Import the repository",
      text: "It reads the instruction files, the decision records, the history and the code, and draws candidates for the inbox.",
      command: commandIn(name, "import"),
    },
    {
      title: "Add other documents",
      text: "Name any folder of records or designs that the import did not find.",
      command: importCommand(name),
    },
    {
      title: "Write down a decision",
      text: "A sentence is enough.",
      command: commandIn(name, 'save "We count money in cents"'),
    },
    {
      title: "Connect your coding agents",
      text: "They are then told what applies to the code that they work on.",
      command: "teamlore setup",
    },
  ];
  return (
    <section class="first-steps">
      <h2>Nothing is here yet</h2>
      <p class="muted">
        {canWrite(namespace) ? "Run" : "A writer can run"} these in the project's repository. This
        page fills as they do.
      </p>
      <ol>
        {steps.map(({ title, text, command }) => (
          <li key={title}>
            <h3>{title}</h3>
            <p class="muted">{text}</p>
            <Command>{command}</Command>
          </li>
        ))}
      </ol>
    </section>
  );
}
