import { Fragment } from "preact";
import type { TopicFact } from "../api/types";
import { Caveats, holds, Source } from "./Source";
import { topicHref } from "./words";

const VERBS: Record<string, string> = { STORES_IN: "stores data in" };

const verbOf = (predicate: string) =>
  VERBS[predicate] ?? predicate.toLowerCase().replaceAll("_", " ");

export function Facts({ namespace, facts }: { namespace: string; facts: TopicFact[] }) {
  const link = (name: string) => <a href={topicHref(namespace, name)}>{name}</a>;
  return (
    <ul class="topic-rows">
      {facts.map(({ subject, predicate, target, source }) => {
        const Claim = holds(source) || source.standing === "proposed" ? Fragment : "s";
        return (
          <li key={JSON.stringify([subject, predicate, target])}>
            <p class="topic-claim" title={source.sentence ?? undefined}>
              <Claim>
                {link(subject)} {verbOf(predicate)} {link(target)}
              </Claim>
            </p>
            <p class="muted">
              From <Source mention={source} />
            </p>
            <Caveats mention={source} />
          </li>
        );
      })}
    </ul>
  );
}
