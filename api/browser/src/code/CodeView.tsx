export function CodeView() {
  return <h1>Code</h1>;
}
