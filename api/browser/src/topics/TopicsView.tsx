import "./topics.css";
import type { Namespace } from "../api/types";
import { useRoute } from "../route";
import { TopicList } from "./TopicList";
import { TopicPage } from "./TopicPage";

export function TopicsView({ namespace }: { namespace: Namespace }) {
  const topic = useRoute().query.get("topic");
  return topic ? (
    <TopicPage key={topic} namespace={namespace.name} name={topic} />
  ) : (
    <TopicList namespace={namespace.name} />
  );
}
