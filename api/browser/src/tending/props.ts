import type { Memory, Namespace } from "../api/types";

/** What each dialog about one memory is given. */
export interface TendingProps {
  memory: Memory;
  namespace: Namespace;
  onClose(): void;
}
