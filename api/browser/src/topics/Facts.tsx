import { Fragment } from "preact";
import type { TopicFact } from "../api/types";
import { Caveats, holds, Quote, Source } from "./Source";
import { topicHref, verbOf } from "./words";

export function Facts({ namespace, facts }: { namespace: string; facts: TopicFact[] }) {
  const link = (name: string) => <a href={topicHref(namespace, name)}>{name}</a>;
  return (
    <ul class="topic-rows">
      {facts.map(({ subject, predicate, target, source }) => {
        const Claim = holds(source) || source.standing === "proposed" ? Fragment : "s";
        return (
          <li key={JSON.stringify([subject, predicate, target])}>
            <p class="topic-claim">
              <Claim>
                {link(subject)} {verbOf(predicate)} {link(target)}
              </Claim>
            </p>
            <div class="muted">
              <Quote mention={source} />
              <p>
                From <Source mention={source} />
              </p>
            </div>
            <Caveats mention={source} />
          </li>
        );
      })}
    </ul>
  );
}
