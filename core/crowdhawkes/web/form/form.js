// The page. Only `message()` is ever sent, and it is what the page shows.

import { AreaMap } from "./map.js";
import { Reader, randomId } from "./message.js";

const OFFLINE = "The server could not be reached. Check your connection, and try again.";

const $ = (id) => document.getElementById(id);
let reader, map, report;

/** Without cookies: one set by the dashboard would link a person's reports. */
const call = (endpoint, options) =>
  fetch(`../api/${endpoint}`, { credentials: "omit", referrerPolicy: "no-referrer", ...options });

const reason = async (response) => (await response.json().catch(() => ({}))).detail ?? OFFLINE;

const hasMap = () => reader.checkout.map.cell_size > 0;

function message() {
  const story = $("story").value;
  const topic = report.topic ?? reader.topic(story);
  const words = reader.words(story, topic).filter((word) => !report.removed.has(word));
  return { checkout: reader.checkout.id, cell: report.cell, topic, words, id: report.id };
}

async function load() {
  const response = await call("checkout");
  if (!response.ok) throw new Error(await reason(response));
  reader = new Reader(await response.json());
  const { name, topics, map: city } = reader.checkout;
  const options = (things) => things.map(({ name }, at) => new Option(name, at));
  $("site").textContent = name;
  $("topic").replaceChildren(...options(topics));
  $("area").replaceChildren($("area").options[0], ...options(city.areas));
  $("where").hidden = !hasMap();
  if (hasMap()) map = new AreaMap($("map"), city, (lon, lat) => choosePoint(lon, lat, "That spot is"));
}

function begin() {
  report = { id: randomId(), topic: null, removed: new Set(), cell: hasMap() ? null : 0, exact: false };
  $("form").reset();
  $("form").hidden = false;
  $("thanks").hidden = true;
  showPlace(false);
}

function showMessage() {
  const current = message();
  $("topic").value = current.topic;
  $("message").textContent = JSON.stringify(current, null, 2);
  $("words").replaceChildren(...current.words.map(chip));
  $("words-hint").textContent = current.words.length
    ? "Tap a word to leave it out."
    : "None. Only common words from a public list can be sent.";
  $("problem").textContent = "";
}

function chip(word) {
  const item = document.createElement("li"), button = item.appendChild(document.createElement("button"));
  Object.assign(button, { type: "button", textContent: word, ariaLabel: `Leave out ${word}` });
  button.onclick = () => {
    report.removed.add(word);
    showMessage();
    ($("words").querySelector("button") ?? $("send")).focus({ preventScroll: true });
  };
  return item;
}

function showPlace(zoomed) {
  const { areas, cell_size } = reader.checkout.map;
  const area = report.cell === null ? null : reader.cells[report.cell].area;
  const square = `square about ${cell_size.toLocaleString("en")} m across`;
  $("place").textContent =
    !hasMap() ? "None. This site does not ask where."
    : area === null ? "Not chosen yet."
    : report.exact ? `The marked ${square}, in ${areas[area].name}.`
    : `${areas[area].name}: a random ${square}. Tap the map to be more exact.`;
  $("area").value = area ?? "";
  $("zoom-out").hidden = !zoomed;
  $("place-problem").textContent = "";
  map?.show(area, report.exact ? reader.bounds(report.cell) : null, zoomed);
  showMessage();
}

function choosePoint(lon, lat, subject) {
  const cell = reader.cell(lon, lat);
  if (cell === null) {
    $("place-problem").textContent = `${subject} outside the area that this site covers.`;
    return;
  }
  Object.assign(report, { cell, exact: true });
  showPlace(true);
}

async function send() {
  if (report.topic === null && !$("story").value.trim()) return "Say what happened, or choose a topic.";
  if (report.cell === null) return "Choose where it happened.";
  const headers = { "Content-Type": "application/json" };
  const response = await call("reports", { method: "POST", headers, body: JSON.stringify(message()) });
  if (response.status === 409) {
    await load();
    showPlace(false);
    return "The list of words has been updated. Check your report, and send it again.";
  }
  if (!response.ok) return reason(response);
  begin();
  $("form").hidden = true;
  $("thanks").hidden = false;
  $("thanks").querySelector("h2").focus();
  return "";
}

$("story").oninput = showMessage;
$("zoom-out").onclick = () => showPlace(false);
$("topic").onchange = () => {
  report.topic = Number($("topic").value);
  showMessage();
};
$("area").onchange = () => {
  const chosen = $("area").value !== "";
  Object.assign(report, { cell: chosen ? reader.randomCell(Number($("area").value)) : null, exact: false });
  showPlace(chosen);
};
$("locate").onclick = () =>
  navigator.geolocation.getCurrentPosition(
    ({ coords }) => choosePoint(coords.longitude, coords.latitude, "You are"),
    () => ($("place-problem").textContent = "Your location is not available. Tap the map instead."),
    { enableHighAccuracy: true, timeout: 15000 },
  );
$("again").onclick = () => {
  begin();
  $("story").focus();
};
$("form").onsubmit = async (event) => {
  event.preventDefault();
  Object.assign($("send"), { disabled: true, textContent: "Sending…" });
  $("problem").textContent = await send().catch(() => OFFLINE);
  Object.assign($("send"), { disabled: false, textContent: "Send report" });
};

$("loading").textContent = "Loading…";
try {
  await load();
  $("loading").textContent = "";
  begin();
} catch (error) {
  $("loading").textContent = error instanceof TypeError ? OFFLINE : error.message;
}
