// Readers for untrusted JSON. Each returns a copy that holds only what was asked for.

export class Invalid extends Error {}

export type Shape<T> = (value: unknown, at: string) => T;

const MAX_TEXT = 500;
// Terminal escapes, halves of surrogate pairs, and the marks that reorder or break a line.
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069]/gu;

export function shape<T>(expected: string, fits: (value: unknown) => boolean): Shape<T> {
  return (value, at) => {
    if (!fits(value)) throw new Invalid(`${at} must be ${expected}`);
    return value as T;
  };
}

const string = shape<string>("text", (value) => typeof value === "string");
const array = shape<unknown[]>("a list", Array.isArray);
const object = shape<Record<string, unknown>>(
  "an object",
  (value) => typeof value === "object" && value !== null && !Array.isArray(value),
);

export const flag = shape<boolean>("true or false", (value) => typeof value === "boolean");
export const count = shape<number>("a whole number", (value) => Number.isSafeInteger(value) && Number(value) >= 0);

// Long texts and lists are cut, not refused: a report repeats the whole state, so one long path would sink them all.
export const text: Shape<string> = (value, at) => {
  const whole = string(value, at);
  return (whole.length > MAX_TEXT ? `${whole.slice(0, MAX_TEXT - 1)}…` : whole).replace(UNPRINTABLE, " ");
};

export function list<T>(item: Shape<T>, most: number, keep: "first" | "last"): Shape<T[]> {
  return (value, at) => {
    const items = array(value, at);
    return (keep === "first" ? items.slice(0, most) : items.slice(-most)).map((each) => item(each, `${at}[]`));
  };
}

export function nullable<T>(present: Shape<T>): Shape<T | null> {
  return (value, at) => (value === null ? null : present(value, at));
}

export function optional<T>(present: Shape<T>, absent: T): Shape<T> {
  return (value, at) => (value === undefined ? absent : present(value, at));
}

export function record<T>(fields: { [Name in keyof T]: Shape<T[Name]> }): Shape<T> {
  return (value, at) => {
    const given = object(value, at);
    const readers = Object.entries<Shape<unknown>>(fields);
    return Object.fromEntries(readers.map(([name, read]) => [name, read(given[name], `${at}.${name}`)])) as T;
  };
}
