// The part of the timeline that is in view: zoom, scrolling and the playhead.

/** The closest zoom in pixels for a second, and the widest element that every browser lays out. */
const [MOST_SCALE, MOST_WIDTH] = [400, 8e6];
/** @type {[HTMLCanvasElement, Plot][]} */
const plots = [];
/** The time at the left edge is kept with the width that it was seen at, since a new width moves the scroll bar. */
let [zoom, viewStart, viewWidth] = [1, 0, 0];

const scale = () => (scroller.clientWidth * zoom) / duration;
/** @type {(clientX: number) => number} */
const timeAt = (clientX) => (clientX - tracks.getBoundingClientRect().left) / scale();

function drawPlots() {
  const [style, width] = [getComputedStyle(tracks), scroller.clientWidth];
  /** @type {Omit<View, "height">} */
  const view = { start: scroller.scrollLeft / scale(), scale: scale(), width, colour: (property) => style.getPropertyValue(property) };
  const heights = plots.map(([canvas]) => canvas.parentElement.clientHeight);
  plots.forEach(([canvas, plot], i) => {
    const [height, pen] = [heights[i], canvas.getContext("2d")];
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio, style: `width: ${width}px; height: ${height}px` });
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "11px system-ui, sans-serif";
    plot(pen, { ...view, height });
  });
}

/** The scroll event comes a frame later, and the width can change before it. @type {(x: number) => void} */
function scrollToPixel(x) {
  scroller.scrollLeft = x;
  viewStart = scroller.scrollLeft / scale();
}

/** Moves the playhead. If `follow`, the view goes with it. @type {(follow?: boolean) => void} */
function showTime(follow = false) {
  const [time, x] = [now(), now() * scale()];
  if (follow && !isInView(time)) scrollToPixel(x - scroller.clientWidth / 10);
  byId("playhead").style.transform = `translateX(${x}px)`;
  byId("clock").textContent = `${clock(time, 1)} / ${clock(data.duration, 1)}`;
  showSpoken(time);
}

/** @type {(time: number) => boolean} */
function isInView(time) {
  const x = time * scale() - scroller.scrollLeft;
  return x >= 0 && x <= scroller.clientWidth;
}

/** Zooms around the pixel `x` of the view, or else the playhead or the middle. @type {(factor: number, x?: number) => void} */
function zoomBy(factor, x) {
  x ??= isInView(now()) ? now() * scale() - scroller.scrollLeft : scroller.clientWidth / 2;
  const time = (scroller.scrollLeft + x) / scale();
  zoom = Math.max(1, Math.min(zoom * factor, Math.min(MOST_SCALE * duration, MOST_WIDTH) / scroller.clientWidth));
  tracks.style.width = `${100 * zoom}%`;
  scrollToPixel(time * scale() - x);
  drawPlots();
  showTime();
}

function watchView() {
  scroller.onscroll = () => {
    if (viewWidth && scroller.clientWidth === viewWidth) viewStart = scroller.scrollLeft / scale();
    drawPlots();
  };
  scroller.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomBy(Math.exp(-event.deltaY / 200), event.clientX - scroller.getBoundingClientRect().left);
  };
  new ResizeObserver(() => {
    viewWidth = scroller.clientWidth;
    if (!viewWidth || closing.signal.aborted) return;
    scroller.scrollLeft = viewStart * scale();
    drawPlots();
    showTime();
  }).observe(scroller);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawPlots, { signal: closing.signal });
}
