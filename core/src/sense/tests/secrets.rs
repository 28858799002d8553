use crate::sense::Redactor;
use crate::{Call, redact};

#[test]
fn takes_out_secrets() {
    // The made-up tokens are joined here so that no scanner takes this file for a leak.
    let known = ["ghp", "abcdefghijklmnopqrstuvwxyz01"].join("_");
    let key = ["-----BEGIN RSA PRIVATE", "KEY-----\nabc\n-----END RSA PRIVATE KEY-----"].join(" ");
    for (text, secret) in [
        ("TOKEN={} deploy", "x"),
        ("export DB_PASSWORD=\"{}\"; run", "two words"),
        ("STRIPE_SECRET_LIVE='{}'", "$ymbols"),
        ("tool --api-key {} -v", "abc"),
        ("tool --client-secret={}", "abc"),
        ("curl -H 'Authorization: {}' host", "Basic dXNlcg=="),
        ("curl -H \"X-Api-Key: {}\"", "abc"),
        ("curl -u ann:{} host", "abc"),
        ("psql postgres://ann:{}@db/shop", "p@ss"),
        ("psql postgres://ann:{}@db/shop", "Plum44/Otter"),
        ("git clone https://{}@host/a.git", "abc"),
        ("curl 'host/a?access_token={}&b=1'", "abc"),
        ("mysql -u root -p{} shop", "abc"),
        (r#"{"apiKey": "{}", "a": 1}"#, "abc"),
        ("password: {}", "abc"),
        ("SESSION={} run", "9f86d081884c7d659a2feaa0c55ad015"),
        ("bad credentials {}", &known),
        ("got {} back", "wJ4lrXUtnF3MIK7MDENGbPx9fiCY"),
        ("key {}\nnext", &key),
    ] {
        assert_eq!(redact(&text.replace("{}", secret)), text.replace("{}", "[redacted]"));
    }
}

#[test]
fn leaves_the_rest() {
    for text in [
        "TOKEN=$TOKEN deploy -H \"Authorization: Bearer $TOKEN\"",
        "MAX_TOKENS=100 TOKENIZERS_PARALLELISM=false run --author ann",
        "pytest tests/test_auth.py::test_token -p no:cacheprovider",
        "cargo test auth::token::parses",
        "git checkout 42e8cf47c7ee2db238bf91197ea398126c546741",
        "SyntaxError: unexpected token: foo",
        "git clone ssh://git@host/a.git",
        "curl http://localhost:4873/@scope/name",
        "docker login --password-stdin -u ann",
        "go test -run TestBase64EncodesPaddedInput",
    ] {
        assert_eq!(redact(text), text);
    }
}

#[test]
fn an_output_that_is_shown_hides_a_password_in_any_format() {
    let input = serde_json::json!({ "command": "cat settings" });
    for text in [
        "<server><password>Tr0ub4dor</password></server>",
        "CREATE USER app IDENTIFIED BY 'Tr0ub4dor';",
        "- name: DB_PASSWORD\n  value: Tr0ub4dor",
        ".pgpass\ndb:5432:shop:app:Tr0ub4dor\ndb:5432:mail:app:Tr0ub4dor",
    ] {
        let shown = Redactor::default().redact(Call::new("bash", &input, text), text);
        assert_eq!(shown, text.replace("Tr0ub4dor", "[redacted]"));
    }
}

#[test]
fn an_output_that_is_shown_hides_what_was_typed_earlier_and_short_codes() {
    let mut redactor = Redactor::default();
    for command in
        ["export PW=swordfish", "KEY=marzipan; true", "echo Tr0ub4dor > pw", "echo connected"]
    {
        redactor.note(Call::new("bash", &serde_json::json!({ "command": command }), ""));
    }
    let input = serde_json::json!({ "command": "python app.py --pin 4821 --tb=short" });
    let text = "connected: swordfish marzipan Tr0ub4dor 4821, in short";
    assert_eq!(
        redactor.redact(Call::new("bash", &input, text), text),
        "[redacted]: [redacted] [redacted] [redacted] [redacted], in short"
    );
}

#[test]
fn an_output_that_is_shown_hides_a_secret_that_was_written_to_a_file_or_given_to_an_option() {
    for (tool, input, secret) in [
        ("bash", serde_json::json!({"command": "cat > k <<EOF\nTr0ub4dor\nEOF"}), "Tr0ub4dor"),
        ("bash", serde_json::json!({"command": "./login -w marzipan"}), "marzipan"),
        ("bash", serde_json::json!({"command": "rabbitmqctl add_user bob marzipan"}), "marzipan"),
        ("bash", serde_json::json!({"command": "sqlplus scott/tiger@orcl"}), "tiger"),
        (
            "bash",
            serde_json::json!({"command": "psql -c \"ROLE a PASSWORD 'marzipan'\""}),
            "marzipan",
        ),
        ("write_stdin", serde_json::json!({"session_id": 1, "chars": "marzipan\n"}), "marzipan"),
        (
            "Edit",
            serde_json::json!({"path": "a.ini", "new_string": "login = marzipan"}),
            "marzipan",
        ),
        ("bash", serde_json::json!({"command": "DB=pg://a:p%40ss%2Fw0rd@db ./t"}), "p@ss/w0rd"),
        ("mcp__web__fill", serde_json::json!({"fields": [{"value": "red horse"}]}), "red horse"),
        ("Write", serde_json::json!({"path": ".env", "content": "PW=marzipan"}), "marzipan"),
        ("Write", serde_json::json!({"path": "a.yml", "content": "token: zk3vq9x"}), "zk3vq9x"),
    ] {
        let mut redactor = Redactor::default();
        redactor.note(Call::new(tool, &input, ""));
        let (later, text) = (serde_json::json!({"command": "./app"}), format!("using {secret}"));
        assert_eq!(redactor.redact(Call::new("bash", &later, &text), &text), "using [redacted]");
    }
}

#[test]
fn a_typed_value_is_hidden_however_a_later_call_shows_it() {
    for (command, printed, shown) in [
        ("make pack PW=orchidvale", "zip -Porchidvale a.zip", "zip -P[redacted] a.zip"),
        (r"./login Pa\$\$w0rd", "+ ./login 'Pa$$w0rd'", "+ ./login '[redacted]'"),
        ("make sign WORDS='red horse cat'", "sign 'red horse cat'", "[redacted] '[redacted]'"),
        ("PW=x9Kq2 make db", "ping -px9Kq2", "ping -p[redacted]"),
        ("./t.sh 'blue horse'", "+ login 'blue horse'", "+ login '[redacted]'"),
        (r"printf 'AUTH sunflower\nPING\n' | ./db", "> AUTH sunflower", "> [redacted]"),
        ("PW='p@ssW0rd!' ./app", "GET /?p=p%40ssW0rd%21", "GET [redacted]"),
        ("./app --key Gürtel-77", r#"got "G\u00fcrtel-77""#, "got [redacted]"),
        ("./app correct-horse-99", "near correct-hor...", "near [redacted]"),
        ("./app 'Oak#tree&77'", "GET /?k=Oak%23tree%2677", "GET [redacted]"),
        ("./unlock 48213", "bad: 48213", "bad: [redacted]"),
        ("./app --word 'k9#Zq'", "['--word', 'k9#Zq']", "['--[redacted]', '[redacted]']"),
        ("tee <<< plumtiger", "plumtiger", "[redacted]"),
        ("gcc -DK=ravenkey a.c", "‘ravenkey’ undeclared", "‘[redacted]’ undeclared"),
        ("python <<E\nprint(('a','velvetmoon'))\nE", "a velvetmoon", "a [redacted]"),
    ] {
        let input = serde_json::json!({ "command": command });
        let (call, mut redactor) = (Call::new("bash", &input, printed), Redactor::default());
        redactor.note(call);
        let later = serde_json::json!({ "command": "cat log" });
        assert_eq!(redactor.redact(Call::new("bash", &later, printed), printed), shown);
    }
}

#[test]
fn a_word_that_the_agent_brought_into_the_run_is_hidden_in_any_place_or_encoding() {
    for (command, printed, shown) in [
        ("psql -c 'ALTER ROLE app WITH marzipan'", "near MARZIPAN", "near [redacted]"),
        ("./db <<E\nlogin\nAUTH marzipan\nE", "bad: marzipan", "bad: [redacted]"),
        ("./open marzipan", "at user_marzipan", "at [redacted]"),
        ("./t 'mörk@häst!blå'", "?p=m%C3%B6rk%40h%C3%A4st%21bl%C3%A5", "?p=[redacted]"),
        (
            "./t marzipan",
            "0000000  m  a  r  z  i  p  a  n\n0000010",
            "0000000  [redacted]\n0000010",
        ),
        ("./t marzipan", "bytes: 6d61 727a 6970 616e", "bytes: [redacted]"),
        ("./t marzipan", "[109, 97, 114, 122, 105, 112, 97, 110]", "[[redacted]]"),
        ("tee k <<E\nred fox ate my pie\nE", "red fox ate my pie", "[redacted]"),
        ("tee k <<E\nwords: build test clean\nE", "build test clean", "[redacted]"),
        ("./unlock correct horse", "word: horse", "word: [redacted]"),
        ("marzipan", "sh: marzipan: not found", "sh: [redacted]: not found"),
        ("./encode marzipan", "Ym9iOm1hcnppcGFu 6d61727a6970616e", "[redacted] [redacted]"),
    ] {
        let (input, later) = (serde_json::json!({ "command": command }), serde_json::json!({}));
        let mut redactor = Redactor::default();
        redactor.note(Call::new("bash", &input, printed));
        assert_eq!(redactor.redact(Call::new("bash", &later, printed), printed), shown);
    }
}

#[test]
fn the_repositorys_own_words_stay_when_the_agent_types_them() {
    let mut redactor = Redactor::default();
    for (command, output) in [
        ("cat cart.py", "def subtotal(): ..."),
        ("grep -r discount .", "tax.py:def discount(): ..."),
        ("python -c 'print(subtotal() - discount())'", "3"),
    ] {
        redactor.note(Call::new("bash", &serde_json::json!({ "command": command }), output));
    }
    let text = "subtotal and discount";
    assert_eq!(redactor.redact(Call::new("bash", &serde_json::json!({}), text), text), text);
}

#[test]
fn a_program_that_was_given_a_new_value_shows_only_familiar_words() {
    let mut redactor = Redactor::default();
    let mut shown = |command: &str, printed: &str| {
        let input = serde_json::json!({ "command": command });
        redactor.note(Call::new("bash", &input, printed));
        redactor.redact(Call::new("bash", &input, printed), printed)
    };
    assert_eq!(shown("./run.sh", "unlocking with care"), "unlocking with care");
    for (command, printed) in [
        ("./run.sh -vkplumtangerine", "plumtangerine"),
        ("./run.sh 'k7&Qz<w9>Lp'", "k7&amp;Qz&lt;w9&gt;Lp"),
        ("./run.sh пароль", r"b'\xd0\xbf\xd0\xb0'"),
        ("./run.sh --key=marzipan", "NVQXE6TJOBQW4==="),
        ("jq -an --arg p пароль '$p'", r"\u043f\u0430"),
        ("export KEY=marzipan", "napizram"),
        ("./run.sh", "znemvcna"),
    ] {
        let printed = format!("unlocking with {printed}\n[… 7 passing]");
        assert_eq!(
            shown(command, &printed),
            "unlocking with [redacted]\n[… 7 passing]",
            "{command}"
        );
    }
}

#[test]
fn a_new_word_that_a_search_looks_for_is_hidden_in_its_matches() {
    let (input, found) = (serde_json::json!({ "pattern": "marzipan" }), "a.ini:1:login marzipan");
    let (call, mut redactor) = (Call::new("Grep", &input, found), Redactor::default());
    for _ in 0..2 {
        redactor.note(call);
        assert_eq!(redactor.redact(call, found), "a.ini:1:login [redacted]");
    }
}

#[test]
fn any_later_program_shows_only_familiar_words_once_a_new_value_was_typed() {
    let shell = |command: &str| ("bash", serde_json::json!({ "command": command }));
    let edit = ("Edit", serde_json::json!({ "path": "key.txt", "new_string": "marzipanotter" }));
    for ((tool, input), printed) in [
        (shell("echo пароль > pw.txt"), r"\u043f\u0430"),
        (shell("tee pw <<E\nlogin aB$-x!Q#zz\nE"), "aB$-x!Q#zz"),
        (shell("./save --password --quokka-vault"), "--quokka-vault"),
        (shell(r#"./save '{"cvc":737}'"#), "737"),
        (edit, "rettonapizram"),
    ] {
        let (later, text) = (shell("./show").1, format!("with {printed}"));
        let (later, mut redactor) = (Call::new("bash", &later, &text), Redactor::default());
        redactor.note(Call::new(tool, &input, ""));
        redactor.note(later);
        assert_eq!(redactor.redact(later, &text), "with [redacted]", "{input}");
    }
}

#[test]
fn the_models_own_words_lose_a_value_that_it_brought_into_the_run() {
    let mut redactor = Redactor::default();
    for (command, output) in [("cat users", "margaret"), ("./login margaret swordfish", "")] {
        redactor.note(Call::new("bash", &serde_json::json!({ "command": command }), output));
    }
    let said = redactor.redact_speech("I signed margaret in with swordfish.");
    assert_eq!(said, "I signed margaret in with [redacted].");
}
