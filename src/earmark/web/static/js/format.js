// Numbers and times as people read them.

export const number = (count) => count.toLocaleString("en");

export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const percent = (share) => `${Math.round(share * 100)}%`;

/** Such as 1:02 and 1:00:02. */
export function clock(seconds) {
  const whole = Math.floor(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const padded = (part) => String(part).padStart(2, "0");
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(whole % 60)}`;
}

export function duration(seconds) {
  if (seconds < 100) return plural(Math.round(seconds), "second");
  if (seconds < 6000) return plural(Math.round(seconds / 60), "minute");
  return plural(Number((seconds / 3600).toFixed(seconds < 360_000 ? 1 : 0)), "hour");
}
