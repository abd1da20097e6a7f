export interface GraphPanelProps {
  namespace: string;
  focus?: string;
  canWrite: boolean;
  version: number;
  onChanged(): void;
}

export function GraphPanel(_: GraphPanelProps) {
  return <section aria-label="Graph" />;
}
