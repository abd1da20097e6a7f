// Days are in UTC: a record dated 1 March is stored at midnight UTC, and must read so everywhere.

const DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });
const LOCAL_DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium" });
const MOMENT = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
const RELATIVE = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const UNITS = [
  ["year", 365 * 86400],
  ["month", 30 * 86400],
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
] as const;

type Time = string | number | Date;

/** The server dates a record that has no date to the start of 1970. */
export const isUndated = (time: Time) => new Date(time).getTime() === 0;

export const formatDay = (time: Time) => (isUndated(time) ? "Undated" : DAY.format(new Date(time)));
export const formatMoment = (time: Time) => MOMENT.format(new Date(time));

/** Such as "3 hours ago" or "in 11 months". */
export function formatRelative(time: Time): string {
  const seconds = (new Date(time).getTime() - Date.now()) / 1000;
  const found = UNITS.find(([, length]) => Math.abs(seconds) >= length);
  return found ? RELATIVE.format(Math.round(seconds / found[1]), found[0]) : "just now";
}

export function Day({ at }: { at: string }) {
  // The date of a candidate's evidence is stored as it was sent.
  if (Number.isNaN(Date.parse(at))) return <span>{at}</span>;
  return <time dateTime={isUndated(at) ? undefined : at}>{formatDay(at)}</time>;
}

/** The day of a moment, such as an edit, in the reader's own time zone. */
export function LocalDay({ at }: { at: string }) {
  return (
    <time dateTime={at} title={formatMoment(at)}>
      {LOCAL_DAY.format(new Date(at))}
    </time>
  );
}

export function Ago({ at }: { at: string }) {
  return (
    <time dateTime={at} title={formatMoment(at)}>
      {formatRelative(at)}
    </time>
  );
}
