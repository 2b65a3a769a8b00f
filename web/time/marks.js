// The tasks of the timeline. On a large run one mark stands for several tasks.
import { spread } from "web/time/curves.js";
import { cached } from "web/ui/cache.js";
import { get } from "web/ui/state.js";
import { seriesColour } from "web/ui/theme.js";

/** The values of enum mark_kind. */
export const MARK = { task: 0, straggler: 1, failed: 2, killed: 3 };

/** Orange is left out, since failures are drawn in a colour near it. @param {number} id */
export const stageColour = (id) => seriesColour([0, 2, 5, 4, 3, 6][Math.abs(id) % 6]);

export const marksOf = cached((/** @type {Spark} */ { marks }) => {
  const [start, end] = [new Float64Array(marks.gap.length), new Float64Array(marks.gap.length)];
  marks.gap.forEach((gap, i) => {
    start[i] = (end[i - 1] ?? 0) + gap;
    end[i] = start[i] + marks.length[i];
  });
  return { ...marks, start, end, busy: marks.length.map((length, i) => length - marks.idle[i]) };
});

/**
 * For each column, how many tasks were at once in what `figure` measures.
 * @param {Spark} spark @param {"busy" | "gc"} figure @param {import("web/time/axis.js").Scale} scale
 */
export function sampleMarks(spark, figure, scale) {
  const { start, end, length, [figure]: values } = marksOf(spark);
  const means = new Float64Array(scale.columns);
  for (let i = 0; i < start.length; i++) {
    if (length[i] && values[i])
      spread(means, scale, start[i], end[i], Math.min(1, values[i] / length[i]));
  }
  return { means };
}

/** Each executor's tasks within the period. A mark that is partly within counts in part.
 * @param {Spark} spark @param {Period} period @param {number | null} stage */
export function executorLoads(spark, period, stage) {
  const marks = marksOf(spark);
  const loads = spark.executors.map((executor) => ({
    ...executor,
    tasks: 0,
    failed: 0,
    busy: 0,
    gc: 0,
  }));
  for (let i = 0; i < marks.start.length; i++) {
    const overlap = Math.min(period.end, marks.end[i]) - Math.max(period.start, marks.start[i]);
    if (overlap < 0 || (stage != null && marks.stage[i] !== stage)) continue;
    const share = marks.length[i] ? overlap / marks.length[i] : 1;
    const load = loads[marks.executor[i]];
    load.tasks += Math.ceil(marks.count[i] * share);
    load.failed += Number(marks.kind[i] === MARK.failed);
    load.busy += marks.busy[i] * share;
    load.gc += marks.gc[i] * share;
  }
  return loads;
}

/** By executor: whether it is on the chosen node. Where Spark knows that node by another name, all are.
 * @param {Spark} spark */
export function onChosenNode({ executors }) {
  const matches = executors.map(({ node }) => node != null && node === get("node"));
  return matches.includes(true) ? matches : matches.fill(true);
}
