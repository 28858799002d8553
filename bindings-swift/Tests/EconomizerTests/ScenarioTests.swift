// Runs the scenarios that every language shares. scenarios/README.md has their format.

import Economizer
import XCTest

private let folder = URL(fileURLWithPath: #filePath + "/../../../../scenarios").standardized

private func read(_ file: String) -> String {
    String(decoding: try! Data(contentsOf: folder.appendingPathComponent(file)), as: UTF8.self)
}

final class ScenarioTests: XCTestCase {
    func testEveryScenarioGivesItsExpectedResults() throws {
        let files = try FileManager.default.contentsOfDirectory(atPath: folder.path)
        XCTAssertTrue(files.contains("workflow.json"))
        for file in files.sorted() where file.hasSuffix(".json") {
            let scenario = JSON(parsing: read(file))
            var runner = Runner(values: scenario["values"].fields)
            try runner.run(scenario["steps"])

            let expected = read("expected/\(file)l").split(separator: "\n").map(String.init)
            XCTAssertEqual(runner.results.count, expected.count, file)
            for (index, (result, line)) in zip(runner.results, expected).enumerated() {
                let (found, wanted) = (result.canonical.source, JSON(parsing: line).canonical.source)
                // `==` on strings would overlook a change of Unicode form.
                if !found.utf8.elementsEqual(wanted.utf8) {
                    XCTFail("expected/\(file)l:\(index + 1)\n\(found)\n\(wanted)")
                    break
                }
            }
        }
    }
}

private struct Runner {
    var values: [String: JSON]
    var objects: [String: Any] = [:]
    var results: [JSON] = []

    mutating func run(_ steps: JSON) throws {
        for step in steps.list! {
            guard let call = step["call"].text else {
                for pass in 1...(step["repeat"].decoded() as Int) {
                    values["pass"] = .number(Double(pass))
                    try run(step["steps"])
                }
                continue
            }
            do {
                let result = try make(call, resolve(step["args"]))
                let (name, json) = (step["as"].text ?? "", JSON(reflecting: result))
                results.append(abbreviated(json))
                // An object goes by its name.
                values[name] = json == .null ? .text(name) : json.canonical
                objects[name] = result
            } catch let error as EconomizerError {
                results.append(.fields(["error": .text(error.code)]))
            }
        }
    }

    func resolve(_ json: JSON) -> JSON {
        if let path = json.fields["$ref"]?.text?.components(separatedBy: "/") {
            return resolve(path.dropFirst().reduce(values[path[0]]!) { $0[$1] })
        } else if let file = json.fields["$file"]?.text {
            return .text(read(file))
        } else if let parts = json.fields["$join"]?.list {
            let once = parts.map(resolve).map { $0.text ?? $0.source }.joined()
            return .text(String(repeating: once, count: json["times"].optional() ?? 1))
        } else if let parts = json.fields["$concat"]?.list {
            let once = parts.flatMap { resolve($0).list! }
            let times: Int = json.fields["times"].map { resolve($0).decoded() } ?? 1
            return .list(Array(repeatElement(once, count: times).joined()))
        } else if let parts = json.fields["$utf16"]?.list {
            let units = parts.flatMap { $0.text.map { Array($0.utf16) } ?? [$0.decoded()] }
            return .text(String(decoding: units, as: UTF16.self))
        }
        return json.mapChildren(resolve)
    }

    func abbreviated(_ json: JSON) -> JSON {
        if json.text?.hasPrefix(#"{"version":"#) == true { return .text("<saved>") }
        guard let text = json.text, text.utf8.count > 400 else {
            return json.mapChildren(abbreviated)
        }
        return .text("<\(text.utf8.count) bytes, \(designFingerprint(design: text))>")
    }

    func make(_ call: String, _ args: JSON) throws -> Any {
        let words = call.components(separatedBy: ".")
        let method = words.last!
        switch objects[words[0]] {
        case let it as Controller:
            let trace = objects[args["trace"].text ?? ""] as? Trace
            return try it.call(method, args, trace)
        case let it as Conversation: return try it.call(method, args)
        case let it as Run: return try it.call(method, args)
        case let it as Trace: return it.call(method)
        case let it as Pipeline: return try it.call(method, args)
        default: return try callFunction(call, args)
        }
    }
}
