// Plays a recording on its own timeline: from the file where the browser can, or else in stretches that are converted.

import { request, url } from "./api.js";

const STRETCH_SECONDS = { picture: 12, sound: 60 };
// The next stretch is converted this long before it is due.
const AHEAD_SECONDS = 8;
const LEAST_LEFT_SECONDS = 4;

export class Deck {
  #media;
  #onProblem;
  #playback = null;
  #source = null;
  /** What is left to try, best first: "file", "picture", "sound". */
  #ways = [];
  #start = 0;
  #wanted = { time: 0, play: false };
  #prepared = null;

  constructor(media, onProblem) {
    this.#media = media;
    this.#onProblem = onProblem;
    media.addEventListener("error", () => this.#fallBack());
    media.addEventListener("loadedmetadata", () => {
      // A browser without the video's codec plays the sound alone, and reports nothing.
      if (this.#ways[0] === "file" && this.#playback.has_picture && !media.videoWidth) this.#fallBack();
    });
    media.addEventListener("timeupdate", () => this.#prepareNext());
    media.addEventListener("ended", () => this.#hasNext && this.seek(this.#end, true));
  }

  /** `source` is a track and a channel. A browser can choose neither, so any but the first whole track is converted. */
  load(playback, source) {
    const identity = JSON.stringify([playback.recording.id, source]);
    if (this.#ways.length && identity === JSON.stringify([this.#playback.recording.id, this.#source])) return;
    this.unload();
    [this.#playback, this.#source] = [playback, source];
    if (playback.offline) return;
    const plain = playback.media_type && !source.track && source.channel === null;
    this.#ways = [plain && "file", playback.has_picture && "picture", "sound"].filter(Boolean);
  }

  unload() {
    this.#ways = [];
    this.#media.hidden = true;
    this.#media.removeAttribute("src");
    this.#media.load();
  }

  get time() {
    return this.#ways.length && this.#media.readyState ? this.#start + this.#media.currentTime : this.#wanted.time;
  }

  get playing() {
    return !this.#media.paused;
  }

  seek(time, play = this.playing) {
    const media = this.#media;
    const [way] = this.#ways;
    this.#wanted = { time, play };
    if (!way) return;
    const loaded = media.hasAttribute("src");
    if (!loaded || time < this.#start || (this.#hasNext && time > this.#end - LEAST_LEFT_SECONDS)) {
      this.#start = way === "file" ? 0 : Math.floor(time);
      media.src = this.#address(this.#start);
    }
    media.hidden = !this.#playback.has_picture || way === "sound";
    media.currentTime = time - this.#start;
    // It is refused when a later seek overtakes it, or on an error, which has its own event.
    if (play) media.play().catch(() => {});
  }

  toggle() {
    if (this.playing) this.#media.pause();
    else this.seek(this.#media.ended ? 0 : this.time, true);
  }

  get #end() {
    return this.#start + (STRETCH_SECONDS[this.#ways[0]] ?? Infinity);
  }

  get #hasNext() {
    return this.#end < this.#playback?.recording.seconds;
  }

  #address(start) {
    const [way] = this.#ways;
    const { id, seconds: length } = this.#playback.recording;
    if (way === "file") return url(`recordings/${id}/media`);
    const seconds = Math.max(0.1, Math.min(STRETCH_SECONDS[way], length - start));
    return url(`recordings/${id}/preview`, { start, seconds, picture: way === "picture", ...this.#source });
  }

  #prepareNext() {
    if (!this.#hasNext || this.time < this.#end - AHEAD_SECONDS || this.#prepared === this.#address(this.#end)) return;
    this.#prepared = this.#address(this.#end);
    request(this.#prepared, { headers: { range: "bytes=0-0" } }).catch(() => {});
  }

  #fallBack() {
    const failed = this.#media.getAttribute("src");
    const time = Math.max(this.time, this.#wanted.time);
    if (!failed) return;
    this.#ways.shift();
    this.#media.removeAttribute("src");
    if (this.#ways.length) return this.seek(time, this.#wanted.play);
    this.unload();
    // A media element does not tell what the server said.
    request(failed, { headers: { range: "bytes=0-0" } }).then(
      () => this.#onProblem("This browser cannot play the recording. Try another browser."),
      (error) => this.#onProblem(error.message),
    );
  }
}
