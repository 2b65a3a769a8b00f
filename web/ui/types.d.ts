type Unit =
  | "none"
  | "count"
  | "cores"
  | "rate"
  | "percent"
  | "ns"
  | "ms"
  | "seconds"
  | "epoch_ms"
  | "bytes"
  | "bytes_per_second";

type Cell = string | number | boolean | null;

/** The frames and nodes of src/model/stacks.h. Stack 0 is the empty one; callers come first. */
interface StackTable {
  /** By frame. A kind is a value of enum frame_kind. */
  names: string[];
  kinds: number[];
  /** By stack. */
  callers: number[];
  frames: number[];
}
