import { resolve } from "node:path";
import { isPromise } from "node:util/types";
import type { Asker, Awaitable } from "./answers.js";
import { Controller, type NewTask, type Overrides } from "./controller.js";
import { invalid } from "./errors.js";
import type { Answered, Config, Learned, Request } from "./generated/types.js";
import { addon, type NativeController, type NativeOriginals } from "./native.js";
import type { ProviderUsage, Run, Trace } from "./run.js";
import { call, type Printed, printed, text } from "./wire.js";

/**
 * Where what was learned is kept. These are a `Controller`'s own methods, so one is a store in
 * memory. Any of them may be asynchronous.
 */
export interface Store extends Asker {
  begin(task: NewTask): Awaitable<Run>;
  learn(trace: Trace): Awaitable<Learned>;
}

/** Where a `FileStore` is. Its `config` holds, or else the default, never one saved earlier. */
export type StoreLocation = { config?: Overrides | undefined } & (
  | {
      /** A folder in the repository. By default, the current one. */
      root?: string;
      /** The kind of agent. Each has a state of its own. */
      agent: string;
    }
  | { path: string }
);

/**
 * A private file that any number of processes may use at once. Unless it is given a path, it is in
 * the user's state folder, and the repository's worktrees share it.
 */
export class FileStore implements Store {
  /** The file, which `economizer status --state` reads. */
  readonly path: string;
  /** @internal */
  readonly config: Config;

  constructor(location: StoreLocation) {
    this.config = new Controller(location.config).config;
    this.path =
      "path" in location
        ? resolve(text("path", location.path))
        : call(() =>
            addon.statePath(text("root", location.root ?? "."), text("agent", location.agent)),
          );
  }

  /** A copy of the controller as it is now. Changing the copy does not change the file. */
  load(): Controller {
    return this.#configured(call(() => addon.loadState(this.path)));
  }

  /**
   * Applies a synchronous `change` to the newest state, while no one else can. When this returns,
   * the result is on the disk. If `change` throws, the state is as it was.
   */
  update<T>(change: (controller: Controller) => T): T {
    let result: T | undefined;
    let thrown: { error: unknown } | undefined;
    const apply = (native: NativeController) => {
      try {
        const controller = this.#configured(native);
        result = change(controller);
        if (isPromise(result)) throw invalid("change", "it must not be asynchronous");
        return controller.save();
      } catch (error) {
        thrown = { error };
        return null;
      }
    };
    call(() => addon.updateState(this.path, apply));
    if (thrown) throw thrown.error;
    return result as T;
  }

  /** As `Controller.begin`, from the newest state. */
  begin(task: NewTask): Run {
    return this.load().begin(task);
  }

  /** As `Controller.learn`, through `update`. */
  learn(trace: Trace): Learned {
    return this.update((controller) => controller.learn(trace));
  }

  /** As `Controller.requests`. */
  requests(): Request[] {
    return this.load().requests();
  }

  /** As `Controller.answer`, through `update`. */
  answer(id: string, reply: string, usage?: ProviderUsage): Answered {
    return this.update((controller) => controller.answer(id, reply, usage));
  }

  #configured(native: NativeController): Controller {
    const controller = new Controller(native);
    controller.configure(this.config);
    return controller;
  }
}

/** Outputs kept for recall: in memory, up to 64 MiB, or as private files in `folder`, for a week. */
export class Originals {
  readonly #native: NativeOriginals;

  constructor(folder?: string) {
    const place = folder === undefined ? null : text("folder", folder);
    this.#native = call(() => new addon.Originals(place));
  }

  /** Keeps a tool's output under the id in a step's `original`. */
  keep(id: string, output: Printed): void {
    call(() => this.#native.keep(text("id", id), printed("output", output)));
  }

  /** The text kept under `id`, or `null` if there is none any more. */
  recall(id: string): string | null {
    return call(() => this.#native.recall(text("id", id)));
  }
}
