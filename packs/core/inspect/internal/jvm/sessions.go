package jvm

import (
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/str"
)

// findSessions allows one replica to an app that keeps who is signed in, or their basket, in its servlet sessions.
func (a *app) findSessions() {
	if a.Port == 0 || a.Data != "" {
		return
	}
	if drawn := a.drawnKey(); drawn.OK() {
		a.Single = true
		a.Assume("sessions", "%s draws the key for its tokens as the app starts, so it runs as one replica, and a release signs everyone out. "+
			"Read the key from a variable to run more.", scan.Place(drawn))
	}
	if a.Uses("spring-session-jdbc", "spring-session-data-*", "spring-session-hazelcast", "spring-boot-starter-session*") {
		return
	}
	const (
		words  = "HttpSession|getSession(|@Session|SessionStorageMemory"
		stored = `\bHttpSession\b|(?:request|req|Request\(\))\.getSession\(|@Session(?:Attributes|Scope)|SessionStorageMemory`
	)
	at := scan.Either(a.Code.Find(words, stored), a.Dep("vaadin*", "shiro*"))
	if !at.OK() && !a.Code.Mentions("STATELESS").OK() {
		at = a.signInPage()
	}
	if at.OK() {
		a.KeepsSessions(at)
	}
}

// drawnKey finds where an app that issues tokens makes a random key, which another pod would not know.
func (a *app) drawnKey() scan.Match {
	if !a.Code.Find("JwtEncoder|Jwts.|JWKSource|SignedJWT", `^.`).OK() {
		return scan.Match{}
	}
	return a.Code.Find("KeyGenerator(|KeyPairGenerator.|KeyFor(|PairFor(|.key()",
		`\b(?:RSA|EC)KeyGenerator\(|KeyPairGenerator\.getInstance\(|Keys\.(?:secretKeyFor|keyPairFor)\(|SIG\.\w+\.key\(\)`)
}

// signInPage finds where Spring Security is told to show one.
func (a *app) signInPage() scan.Match {
	for m := range a.Code.All("formLogin|oauth2Login", `formLogin|oauth2Login`) {
		if !str.Is(`^[^\n]{0,40}disable`, m.Following(scan.LongestLine)) {
			return m
		}
	}
	return scan.Match{}
}
