// The protocol's types, as functions that read one value and check it. Layouts are built from
// these, so each field is declared once and its static type is inferred.

/** Bytes that are malformed or contradictory. */
export class ProtocolError extends Error {
  /** @param {string} field a dotted path of the protocol's names @param {string} reason */
  constructor(field, reason) {
    super(field ? `${field}: ${reason}` : reason);
    this.field = field;
    this.reason = reason;
  }
}

/** A position in some bytes. */
export class Reader {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  get left() {
    return this.bytes.length - this.at;
  }

  /** Moves past some bytes, and returns where they start. @param {number} count */
  skip(count) {
    if (count > this.left) fail("the bytes end too soon");
    this.at += count;
    return this.at - count;
  }

  /** @param {number} count */
  take(count) {
    return this.bytes.subarray(this.skip(count), this.at);
  }

  /** Reads a value, and names it in any error. @template T
   * @param {string} name @param {Field<T>} read */
  field(name, read) {
    try {
      return read(this);
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      throw new ProtocolError(error.field ? `${name}.${error.field}` : name, error.reason);
    }
  }
}

/** @template T @typedef {(reader: Reader) => T} Field */

/** @param {string} reason @param {string} field @returns {never} */
export function fail(reason, field = "") {
  throw new ProtocolError(field, reason);
}

/** @param {number} size @returns {Field<number>} */
const unsigned = (size) => (reader) => {
  let value = 0;
  for (let at = reader.skip(size); at < reader.at; at++) value = value * 256 + reader.bytes[at];
  return value;
};

export const u8 = unsigned(1);
export const u16 = unsigned(2);
export const u24 = unsigned(3);
export const u32 = unsigned(4);
/** @type {Field<number>} */
export const i8 = (reader) => (u8(reader) << 24) >> 24;
/** @type {Field<number>} */
export const i16 = (reader) => (u16(reader) << 16) >> 16;
/** @param {number} count @returns {Field<Uint8Array>} */
export const bytes = (count) => (reader) => reader.take(count);
/** @type {Field<Uint8Array>} */
export const rest = (reader) => reader.take(reader.left);

/** @template T @param {Field<T>} read @param {(value: T) => boolean} holds
 * @param {string} reason @returns {Field<T>} */
export const checked = (read, holds, reason) => (reader) => {
  const value = read(reader);
  return holds(value) ? value : fail(reason);
};

/** @param {Field<number>} read @param {number} least @param {number} most */
export const within = (read, least, most = Infinity) =>
  checked(read, (value) => value >= least && value <= most, "it is out of range");

/** @param {number} known */
export const flags = (known) => checked(u8, (value) => !(value & ~known), "a flag is unknown");

/** A u8 that stands for a name. @template const T
 * @param {readonly T[]} names @returns {Field<T>} */
export const choice = (names) => (reader) => names[u8(reader)] ?? fail("the value is unknown");

export const boolean = choice([false, true]);

/** @template {Record<string, Field<unknown>>} F @param {F} fields
 * @returns {Field<{[K in keyof F]: ReturnType<F[K]>}>} */
export function struct(fields) {
  const entries = Object.entries(fields);
  return (reader) => {
    /** @type {any} */
    const value = {};
    for (const [name, read] of entries) value[name] = reader.field(name, read);
    return value;
  };
}

/** Numbers that are kept as an array. @param {Record<string, Field<number>>} fields
 * @returns {Field<number[]>} */
export function tuple(fields) {
  const entries = Object.entries(fields);
  return (reader) => entries.map(([name, read]) => reader.field(name, read));
}

/** A count, then that many items. @template T
 * @param {Field<number>} count @param {Field<T>} item @returns {Field<T[]>} */
export const list = (count, item) => (reader) => Array.from({ length: count(reader) }, () => item(reader));

/** Items up to the end. @template T @param {Field<T>} item @param {number} most
 * @returns {Field<T[]>} */
export const repeated = (item, most) => (reader) => {
  const items = [];
  while (reader.left) {
    if (items.length === most) fail(`it has more than ${most} items`);
    items.push(item(reader));
  }
  return items;
};

/** A value that uses up its bytes. @template T @param {Field<T>} read @returns {Field<T>} */
export const whole = (read) => (reader) => {
  const value = read(reader);
  return reader.left ? fail("bytes are left over") : value;
};

/** A length, then a value that fills it. @template T
 * @param {Field<number>} length @param {Field<T>} read @returns {Field<T>} */
export const prefixed = (length, read) => (reader) => whole(read)(new Reader(reader.take(length(reader))));

/** @template T @param {Field<T>} read @returns {Field<T | undefined>} */
export const optional = (read) => (reader) => (reader.field("tag", boolean) ? read(reader) : undefined);

/** One kind of a `tagged` value, which gets its name as `type`. @template {string} N @template T
 * @param {N} type @param {Field<T>} read @returns {Field<T & {type: N}>} */
export const typed = (type, read) => (reader) => ({ type, ...reader.field(type, read) });

/** A u8 that says which kind follows. @template {Field<unknown>} F
 * @param {F[]} kinds in the order of their tags @returns {Field<ReturnType<F>>} */
export const tagged =
  (kinds, firstTag = 1) =>
  (reader) =>
    /** @type {ReturnType<F>} */ ((kinds[reader.field("tag", u8) - firstTag] ?? fail("it is unknown", "tag"))(reader));

// By default a decoder drops a leading byte-order mark. Here it is part of the text.
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const FORBIDDEN = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

/** @param {number} most bytes @returns {Field<string>} */
export const text =
  (most, hasLines = false) =>
  (reader) => {
    const encoded = reader.take(within(most > 0xff ? u16 : u8, 0, most)(reader));
    let decoded = "";
    try {
      decoded = utf8.decode(encoded);
    } catch {
      fail("it is not UTF-8");
    }
    return (hasLines ? decoded.replaceAll("\n", "") : decoded).search(FORBIDDEN) < 0
      ? decoded
      : fail("it holds a control character");
  };

/** What a person typed, as the bytes of a `text(most)`: cleaned, and cut between characters.
 * @param {string} typed @param {number} most */
export function writeText(typed, most) {
  const room = new Uint8Array(most);
  const { written } = new TextEncoder().encodeInto(typed.replace(FORBIDDEN, ""), room);
  return [...writeInt(written, most > 0xff ? 2 : 1), ...room.subarray(0, written)];
}

/** Big-endian, and modulo its size. @param {number} value @param {number} size */
export const writeInt = (value, size) =>
  Array.from({ length: size }, (_, at) => (value >>> (8 * (size - 1 - at))) & 0xff);

/** @param {Uint8Array} some */
export const toHex = (some) => Array.from(some, (n) => n.toString(16).padStart(2, "0")).join("");

/** @param {string} hex */
export const fromHex = (hex) => Uint8Array.from(hex.match(/[0-9a-f]{2}/gi) ?? [], (pair) => Number.parseInt(pair, 16));
