// Reads the packets that wire.py writes.

/** @type {Record<string, new (buffer: ArrayBuffer) => object>} */
const ARRAY_TYPES = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  int32: Int32Array,
  float32: Float32Array,
};

/** What was in the packet before is not sent again, and stays the same object. */
export class Unpacker {
  /** @type {Map<number, unknown>} */
  held = new Map();

  /** @param {ArrayBuffer} packet */
  unpack(packet) {
    const [text, held] = [new TextDecoder(), new Map()];
    const start = 4 + new DataView(packet).getUint32(0, true);
    const value = JSON.parse(text.decode(packet.slice(4, start)), (_, part) => {
      if (part?.$bulk === undefined) return part;
      if (part.type) {
        const bytes = packet.slice(start + part.from, start + part.to);
        this.held.set(
          part.$bulk,
          part.type === "json" ? JSON.parse(text.decode(bytes)) : new ARRAY_TYPES[part.type](bytes),
        );
      }
      held.set(part.$bulk, this.held.get(part.$bulk));
      return held.get(part.$bulk);
    });
    this.held = held;
    return value;
  }
}
