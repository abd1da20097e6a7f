/** Drops the second half of a double click, which would hit whatever took the button's place. */
export const firstClick = (handle: () => unknown) => (event: MouseEvent) => {
  if (event.detail < 2) handle();
};
