// Runs the scenarios that every language shares. `scenarios/README.md` has their format.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import * as economizer from "economizer";

const { workflow } = economizer;
const folder = new URL("../../scenarios/", import.meta.url);
const read = (file) => readFileSync(new URL(file, folder), "utf8");
const camel = (name) => name.replace(/_(.)/g, (_, first) => first.toUpperCase());

/** The order of the arguments of each call that has several. */
const PARAMETERS = {
  new: ["scope", "config"],
  answer: ["id", "text", "usage"],
  route: ["tool", "input"],
  signature: ["command", "output", "exitCode"],
  routeTask: ["scope", "config"],
  routeFailure: ["area", "config"],
  injectDesign: ["prompt", "design"],
  checkFingerprint: ["report", "fingerprint"],
  missingSections: ["markdown", "required"],
  findLostEdits: ["agents", "skills"],
};

const TAKE_A_RECORD = ["observe", "turn", "request", "response"];

const isPlain = (value) => Array.isArray(value) || value?.constructor === Object;

function mapFields(value, change) {
  if (Array.isArray(value)) return value.map((item) => change("", item)[1]);
  if (!isPlain(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap((field) => [change(...field)].filter(Boolean)),
  );
}

/** Arguments as a JavaScript user writes them. What a model or a provider wrote stays as it is. */
const inCamelCase = (value) =>
  mapFields(value, (key, field) => [
    camel(key),
    ["input", "usage", "definition"].includes(key) ? field : inCamelCase(field),
  ]);

function comparable(value) {
  if (typeof value === "string" && value.startsWith('{"version":')) return "<saved>";
  const bytes = typeof value === "string" ? Buffer.byteLength(value) : 0;
  if (bytes > 400) return `<${bytes} bytes, ${workflow.designFingerprint(value)}>`;
  return mapFields(value, (key, field) =>
    key && field === null ? null : [camel(key), comparable(field)],
  );
}

function resolve(value, named) {
  if (value?.$ref) {
    const [name, ...path] = value.$ref.split("/");
    return resolve(
      path.reduce((part, key) => part[key] ?? part[camel(key)], named[name]),
      named,
    );
  }
  if (value?.$file) return read(value.$file);
  if (value?.$join)
    return resolve(value.$join, named)
      .join("")
      .repeat(value.times ?? 1);
  if (value?.$concat)
    return Array(resolve(value.times ?? 1, named))
      .fill(resolve(value.$concat, named))
      .flat(2);
  if (value?.$bytes)
    return Buffer.concat(value.$bytes.map((part) => Buffer.from(part.length >= 0 ? part : [part])));
  if (value?.$utf16)
    return value.$utf16
      .map((part) => (part.length >= 0 ? part : String.fromCharCode(part)))
      .join("");
  return mapFields(value, (key, field) => [key, resolve(field, named)]);
}

function make(call, args, named) {
  const [method, owner] = call.split(".").reverse();
  const name = camel(method);
  const target = owner ? { ...economizer, ...workflow, ...named }[owner] : economizer;
  if (TAKE_A_RECORD.includes(name)) return target[name](args);
  const ordered = PARAMETERS[name] && owner !== "Controller";
  const list = ordered ? PARAMETERS[name].map((key) => args[key]) : Object.values(args);
  if (name === "new") return new target(...list);
  const member = target[name];
  return typeof member === "function" ? member.apply(target, list) : member;
}

function* results(steps, named) {
  for (const step of steps) {
    for (let pass = 1; pass <= (step.repeat ?? 0); pass++) {
      named.pass = pass;
      yield* results(step.steps, named);
    }
    if (step.repeat) continue;
    let result;
    try {
      result = make(step.call, inCamelCase(resolve(step.args ?? {}, named)), named);
    } catch (error) {
      if (!(error instanceof economizer.EconomizerError)) throw error;
      result = { error: error.code };
    }
    named[step.as] = result;
    yield [step.call, result?.save ? null : (result ?? null)];
  }
}

const files = readdirSync(folder).filter((name) => name.endsWith(".json"));
assert.notEqual(files.length, 0);

for (const file of files) {
  test(`the scenario ${file} gives what Rust gives`, () => {
    const { values, steps } = JSON.parse(read(file));
    const expected = read(`expected/${file}l`).trimEnd().split("\n");
    let line = 0;
    for (const [call, result] of results(steps, { ...values })) {
      const wanted = comparable(JSON.parse(expected[line++]));
      assert.deepEqual({ line, call, result: comparable(result) }, { line, call, result: wanted });
    }
    assert.equal(line, expected.length);
  });
}
