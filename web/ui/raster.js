// Pixels set directly: with 100,000 marks or cells, this is many times faster than fillRect.
import { colour, heatColour } from "web/ui/theme.js";

/** @param {string} hex #rrggbb */
function pixelOfHex(hex, alpha = 255) {
  const channels = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
  return new Int32Array(Uint8Array.of(...channels, alpha).buffer)[0];
}

/** @param {string} name @param {number} [alpha] */
export const pixelOf = (name, alpha) => pixelOfHex(colour(name), alpha);

/** @returns {(share: number) => number} the pixel for a share from 0 to 1 */
export function heatPixels() {
  const pixels = Array.from({ length: 64 }, (_, i) => pixelOfHex(heatColour(i / 63)));
  return (share) => pixels[Math.round(63 * Math.max(0, Math.min(1, share)))];
}

export class Raster {
  /** @param {number} width @param {number} height */
  constructor(width, height) {
    this.width = Math.max(1, Math.ceil(width));
    this.height = Math.max(1, Math.ceil(height));
    this.image = new ImageData(this.width, this.height);
    this.pixels = new Int32Array(this.image.data.buffer);
  }

  /** Whatever is within the raster gets at least one pixel.
   * @param {number} pixel @param {number} left @param {number} top @param {number} right @param {number} bottom */
  fill(pixel, left, top, right, bottom) {
    const { width, height, pixels } = this;
    const x0 = Math.floor(left);
    const y0 = Math.floor(top);
    const x1 = Math.min(width, Math.max(x0 + 1, Math.floor(right)));
    const y1 = Math.min(height, Math.max(y0 + 1, Math.floor(bottom)));
    for (let y = Math.max(0, y0); y < y1; y++) {
      for (let x = Math.max(0, x0); x < x1; x++) pixels[y * width + x] = pixel;
    }
  }

  /** @param {CanvasRenderingContext2D} pen @param {number} x @param {number} y */
  draw(pen, x, y) {
    const sheet = new OffscreenCanvas(this.width, this.height);
    sheet.getContext("2d")?.putImageData(this.image, 0, 0);
    pen.imageSmoothingEnabled = false;
    pen.drawImage(sheet, x, y);
  }
}
