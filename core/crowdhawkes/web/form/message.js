// From a story and a place to a cell, a topic and a few words, using only the public checkout.
// The rules for text are those of Checkout.read in live/checkout.py.

const MAX_WORDS = 3;
const NAMES = /([^.!?\n ])( +[A-Z][a-z]+)+/g;

const tokenise = (text) => text.toLowerCase().match(/\p{L}+/gu) ?? [];

/** The interval of sorted edges that holds a value, or -1. */
function interval(edges, value) {
  return edges.findIndex((edge, at) => edge <= value && value < edges[at + 1]);
}

export function randomId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export class Reader {
  constructor(checkout) {
    this.checkout = checkout;
    this.rows = new Map(checkout.vocabulary.split(" ").map((word, row) => [word, row]));
    /** Each cell's rectangle and area, by the cell's number. */
    this.cells = [];
    let rectangle = 0;
    for (const [area, length] of checkout.map.runs) {
      for (let n = 0; area >= 0 && n < length; n++) this.cells.push({ rectangle: rectangle + n, area });
      rectangle += length;
    }
  }

  topic(text) {
    const { topics, distances } = this.checkout;
    const rows = tokenise(text).map((word) => this.rows.get(word)).filter((row) => row !== undefined);
    const sums = topics.map((_, topic) =>
      rows.reduce((sum, row) => sum + distances.charCodeAt(row * topics.length + topic), 0));
    return rows.length ? sums.indexOf(Math.min(...sums)) : topics.length - 1;
  }

  /** The first few of the topic's listed words that are in the text. Names are passed over. */
  words(text, topic) {
    const found = new Set(tokenise(text.replace(NAMES, "$1 ")));
    return this.checkout.topics[topic].words.filter((word) => found.has(word)).slice(0, MAX_WORDS);
  }

  /** The cell that holds a point, or null. */
  cell(lon, lat) {
    const { lon_edges, lat_edges } = this.checkout.map;
    const column = interval(lon_edges, lon), row = interval(lat_edges, lat);
    const rectangle = column < 0 || row < 0 ? -1 : row * (lon_edges.length - 1) + column;
    const cell = this.cells.findIndex((each) => each.rectangle === rectangle);
    return cell < 0 ? null : cell;
  }

  /** Any one fixed cell would become a hotspot of everybody who gave only this area. */
  randomCell(area) {
    const own = [...this.cells.keys()].filter((cell) => this.cells[cell].area === area);
    return own[crypto.getRandomValues(new Uint32Array(1))[0] % own.length];
  }

  /** A cell's west, south, east and north. */
  bounds(cell) {
    const { lon_edges, lat_edges } = this.checkout.map;
    const { rectangle } = this.cells[cell], columns = lon_edges.length - 1;
    const column = rectangle % columns, row = Math.floor(rectangle / columns);
    return [lon_edges[column], lat_edges[row], lon_edges[column + 1], lat_edges[row + 1]];
  }
}
