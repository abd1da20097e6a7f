export function ShowMore({ onClick }: { onClick?: () => void }) {
  if (!onClick) return null;
  return (
    <p>
      <button type="button" class="button" onClick={onClick}>
        Show more
      </button>
    </p>
  );
}
