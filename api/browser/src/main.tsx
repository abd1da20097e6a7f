import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/surfaces.css";
import { render } from "preact";
import { Shell } from "./shell/Shell";
import { SignInGate } from "./signin/SignInGate";

render(
  <SignInGate>{(user) => <Shell key={user.id} user={user} />}</SignInGate>,
  document.getElementById("app") as HTMLElement,
);
