// Converts between the scenarios' JSON and the package's own records and enums.

import Economizer
import Foundation

enum JSON: Codable, Equatable {
    case null
    case bool(Bool)
    case number(Double)
    case text(String)
    case list([JSON])
    case fields([String: JSON])

    init(from decoder: Decoder) throws {
        let one = try decoder.singleValueContainer()
        self =
            try one.decodeNil()
            ? .null
            : (try? one.decode(Bool.self)).map(JSON.bool)
                ?? (try? one.decode(Double.self)).map(JSON.number)
                ?? (try? one.decode(String.self)).map(JSON.text)
                ?? (try? one.decode([JSON].self)).map(JSON.list)
                ?? .fields(one.decode([String: JSON].self))
    }

    func encode(to encoder: Encoder) throws {
        var one = encoder.singleValueContainer()
        switch self {
        case .null: try one.encodeNil()
        case .bool(let value): try one.encode(value)
        case .number(let value): try one.encode(value)
        case .text(let value): try one.encode(value)
        case .list(let value): try one.encode(value)
        case .fields(let value): try one.encode(value)
        }
    }

    init(parsing text: String) {
        self = try! JSONDecoder().decode(JSON.self, from: Data(text.utf8))
    }

    var source: String {
        let encoder = JSONEncoder()
        encoder.outputFormatting = .sortedKeys
        return String(decoding: try! encoder.encode(self), as: UTF8.self)
    }

    var text: String? { if case .text(let text) = self { text } else { nil } }
    var list: [JSON]? { if case .list(let list) = self { list } else { nil } }
    var fields: [String: JSON] { if case .fields(let fields) = self { fields } else { [:] } }

    subscript(name: String) -> JSON {
        list.map { $0[Int(name)!] } ?? fields[name] ?? .null
    }

    func mapChildren(_ change: (JSON) -> JSON) -> JSON {
        switch self {
        case .list(let items): .list(items.map(change))
        case .fields(let fields): .fields(fields.mapValues(change))
        default: self
        }
    }
}

private func folded(_ name: String) -> String { name.lowercased().filter { $0 != "_" } }

private func snakeCase(_ name: String) -> String {
    name.map { $0.isUppercase ? "_" + $0.lowercased() : String($0) }.joined()
}

// MARK: Results

extension JSON {
    init(reflecting value: Any) {
        let mirror = Mirror(reflecting: value)
        let children = mirror.children.map { ($0.label ?? "", $0.value) }
        switch (value, mirror.displayStyle) {
        case (_, .optional): self = children.first.map { JSON(reflecting: $0.1) } ?? .null
        case (let text as String, _): self = .text(text)
        case (_, .collection): self = .list(children.map { JSON(reflecting: $0.1) })
        case (_, .enum):
            let (name, payload) = children.first ?? ("\(value)", ())
            let kind = ["kind": JSON.text(snakeCase(name))]
            self = .fields(JSON(reflecting: payload).fields.merging(kind) { $1 })
        case (is Void, _), (_, .class): self = .null
        case (_, .struct) where !children.isEmpty && !(value is any Numeric), (_, .tuple):
            self = .fields(Dictionary(uniqueKeysWithValues: children.map(JSON.field)))
        default: self = JSON(parsing: "\(value)")
        }
    }

    /// Free-form JSON crosses into Swift as its text.
    private static func field(name: String, value: Any) -> (String, JSON) {
        let json = ["input", "parameters", "schema"].contains(name) ? value as? String : nil
        return (name, json.map(JSON.init(parsing:)) ?? JSON(reflecting: value))
    }

    /// The form in which results compare. Swift spells `"a"` and `{"kind": "a"}` alike.
    var canonical: JSON {
        let mapped = mapChildren(\.canonical)
        guard case .fields(let all) = mapped else { return mapped }
        let present = all.filter { $0.value != .null && $0.value != .bool(false) }
        if present.count == 1, let kind = present["kind"] { return kind }
        return .fields(Dictionary(uniqueKeysWithValues: present.map { (folded($0), $1) }))
    }
}

// MARK: Arguments

extension JSON {
    func decoded<T: Decodable>() -> T {
        switch self {
        case .list(let items): (T.self as! any List.Type).init(items: items) as! T
        case .text(let text) where T.self == String.self: text as! T
        case .text, .fields: try! T(from: Reader(json: self, type: T.self))
        default: try! JSONDecoder().decode(T.self, from: Data(source.utf8))
        }
    }

    func optional<T: Decodable>() -> T? { self == .null ? nil : .some(decoded() as T) }
}

private protocol List { init(items: [JSON]) }

extension Array: List where Element: Decodable {
    fileprivate init(items: [JSON]) { self = items.map { $0.decoded() } }
}

/// A field that a scenario leaves out takes the default that Swift callers get.
private let defaults: [Any] = [
    AgentTask(id: ""), AgentHost(), Prices(), Usage(), TaskScope(), PipelineConfig(),
    Message(role: .user), Tool(name: ""),
    AgentRole(name: "", tier: .cheap, duty: .test, routes: []),
    Handoff(phase: 0, status: .done, branch: "", issue: "", commit: "", next: ""),
    FailureReport(area: .data, failing: [], evidence: "", repro: "", scope: ""),
]

/// Feeds the core's JSON shapes to the `init(from:)` that the compiler makes.
private struct Reader: Decoder {
    let json: JSON
    let type: Any.Type
    var codingPath: [CodingKey] { [] }
    var userInfo: [CodingUserInfoKey: Any] { [:] }

    func container<Key>(keyedBy _: Key.Type) -> KeyedDecodingContainer<Key> {
        KeyedDecodingContainer(Container(reader: self))
    }
    func unkeyedContainer() -> UnkeyedDecodingContainer { fatalError("no record has one") }
    func singleValueContainer() -> SingleValueDecodingContainer { fatalError("no record has one") }

    struct Container<Key: CodingKey>: KeyedDecodingContainerProtocol {
        let reader: Reader
        var codingPath: [CodingKey] { [] }

        /// Only an enum asks, for the name of its case.
        var allKeys: [Key] {
            let words = (reader.json.text ?? reader.json["kind"].text!).split(separator: "_")
            return [Key(stringValue: words[0] + words.dropFirst().map(\.capitalized).joined())!]
        }

        func field(_ key: Key) -> JSON? {
            reader.json.fields.first { folded($0.key) == folded(key.stringValue) }?.value
        }
        func contains(_ key: Key) -> Bool { field(key) != nil }
        func decodeNil(forKey key: Key) -> Bool { field(key) == .null }
        func decode<T: Decodable>(_: T.Type, forKey key: Key) -> T {
            if reader.type == ToolCall.self, key.stringValue == "input" {
                return field(key)!.source as! T
            }
            if let given = field(key) { return given.decoded() as T }
            let record = defaults.first { Swift.type(of: $0) == reader.type }!
            return Mirror(reflecting: record).descendant(key.stringValue) as! T
        }
        func nestedContainer<K>(keyedBy keys: K.Type, forKey _: Key) -> KeyedDecodingContainer<K> {
            reader.container(keyedBy: keys)
        }
        func nestedUnkeyedContainer(forKey _: Key) -> UnkeyedDecodingContainer {
            reader.unkeyedContainer()
        }
        func superDecoder() -> Decoder { reader }
        func superDecoder(forKey _: Key) -> Decoder { reader }
    }
}
