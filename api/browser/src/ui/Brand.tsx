export function Brand() {
  return (
    <span class="brand">
      <img src="page/icon.svg" alt="" width="22" height="22" />
      Teamlore
    </span>
  );
}
