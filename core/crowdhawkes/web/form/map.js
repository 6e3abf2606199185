// The neighbourhoods, drawn from the checkout's own outlines: no tiles are fetched.

const SIZE = 1000;
const LABEL_PIXELS = 11;

function shape(parent, name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return parent.appendChild(element);
}

const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

export class AreaMap {
  constructor(svg, { lon_edges, lat_edges, areas }, onTap) {
    const west = lon_edges[0], north = lat_edges.at(-1);
    const high = SIZE / (north - lat_edges[0]);
    const wide = high * Math.cos(((north + lat_edges[0]) / 2) * (Math.PI / 180));
    this.project = ([lon, lat]) => [(lon - west) * wide, (north - lat) * high];
    this.svg = svg;
    this.areas = areas;
    svg.replaceChildren();
    this.land = shape(svg, "g", {});
    this.overlay = shape(svg, "g", {});
    const outline = (ring) => `M${ring.map(this.project).join("L")}Z`;
    this.paths = areas.map(({ rings }) => shape(this.land, "path", { d: rings.map(outline).join("") }));
    svg.onclick = ({ clientX, clientY }) => {
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
      onTap(west + x / wide, north - y / high);
    };
  }

  /** Highlight an area and mark a cell's bounds; either may be null. */
  show(area, bounds, zoomed) {
    this.paths.forEach((path, at) => path.classList.toggle("chosen", at === area));
    if (area !== null) this.land.append(this.paths[area]);
    const { x, y, width, height } = (zoomed ? this.paths[area] : this.land).getBBox();
    const margin = Math.max(width, height) * (zoomed ? 0.2 : 0.04);
    this.svg.setAttribute("viewBox", [x - margin, y - margin, width + 2 * margin, height + 2 * margin].join(" "));
    const pixel = 1 / this.svg.getScreenCTM().a;
    this.overlay.replaceChildren();
    this.label(area, pixel);
    if (!bounds) return;
    const [left, bottom] = this.project(bounds.slice(0, 2)), [right, top] = this.project(bounds.slice(2));
    const side = right - left;
    shape(this.overlay, "rect", { x: left, y: top, width: side, height: bottom - top });
    shape(this.overlay, "circle", { cx: left + side / 2, cy: (top + bottom) / 2, r: side * 0.7 + 8 * pixel });
  }

  /** Write as many names as fit, the chosen area's first. */
  label(chosen, pixel) {
    const frame = this.svg.getBoundingClientRect(), written = [];
    for (const area of new Set([this.areas[chosen ?? 0], ...this.areas.slice(0, 200)])) {
      const [x, y] = this.project(area.middle);
      const text = shape(this.overlay, "text", { x, y, "font-size": LABEL_PIXELS * pixel });
      const lines = area.name.match(/\S.{0,9}(?=\s|$)|\S+/g) ?? [];
      lines.forEach((line, at) => {
        shape(text, "tspan", { x, dy: `${at ? 1.1 : -0.55 * (lines.length - 1)}em` }).textContent = line;
      });
      const box = text.getBoundingClientRect();
      const inside = box.left > frame.left && box.right < frame.right && box.top > frame.top && box.bottom < frame.bottom;
      if (inside && !written.some((other) => overlap(box, other))) written.push(box);
      else text.remove();
    }
  }
}
