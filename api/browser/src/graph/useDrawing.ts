import { useEffect, useState } from "preact/hooks";
import { useResource } from "../api/useResource";
import { useTheme } from "../theme";
import type { Drawing } from "./drawing";
import type { Scene } from "./scene";
import { select } from "./state";

/** Keeps a drawing of the scene in the container, through changes of theme and of width. */
export function useDrawing(container: HTMLElement | null, scene: Scene) {
  const { data: library, error } = useResource(() => import("./drawing"), []);
  const [drawing, setDrawing] = useState<Drawing>();
  const theme = useTheme();

  useEffect(() => {
    if (!library || !container) return;
    const created = new library.Drawing(container, select);
    setDrawing(created);
    return () => created.destroy();
  }, [library, container]);

  useEffect(() => drawing?.recolour(), [drawing, theme]);

  useEffect(() => {
    if (!drawing || !container) return;
    drawing.show(scene);
    let waiting: number | undefined;
    const observer = new ResizeObserver(() => {
      clearTimeout(waiting);
      waiting = setTimeout(() => drawing.show(scene), 150);
    });
    observer.observe(container);
    return () => {
      clearTimeout(waiting);
      observer.disconnect();
    };
  }, [drawing, container, scene]);

  return { drawing, error };
}
