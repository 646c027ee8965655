// The characters that LaTeX commands stand for. Each entry is a command's names and its character.
function commands(entries) {
  return new Map(entries.trim().split(/\s+/).flatMap((entry) => {
    const [names, character] = entry.split(/=(.*)/);
    return names.split(",").map((name) => [`\\${name}`, character]);
  }));
}

const ITALIC_SYMBOLS = commands(`
  alpha=α beta=β gamma=γ delta=δ epsilon=ϵ varepsilon=ε zeta=ζ eta=η theta=θ vartheta=ϑ iota=ι
  kappa=κ varkappa=ϰ lambda=λ mu,upmu=μ nu=ν xi=ξ pi=π varpi=ϖ rho=ρ varrho=ϱ sigma=σ varsigma=ς
  tau=τ upsilon=υ phi=ϕ varphi=φ chi=χ psi=ψ omega=ω partial=∂ imath=ı jmath=ȷ`);

const UPRIGHT_SYMBOLS = commands(`
  Gamma=Γ Delta=Δ Theta=Θ Lambda=Λ Xi=Ξ Pi=Π Sigma=Σ Upsilon=Υ Phi=Φ Psi=Ψ Omega=Ω nabla=∇ infty=∞
  ell=ℓ hbar,hslash=ℏ wp=℘ Re=ℜ Im=ℑ aleph=ℵ forall=∀ exists=∃ nexists=∄ neg,lnot=¬
  emptyset,varnothing=∅ top,intercal=⊤ bot=⊥ angle=∠ triangle,bigtriangleup=△ square,Box=□
  blacksquare=■ sharp=♯ flat=♭ natural=♮ surd=√ backslash=\\ diamondsuit=♢ clubsuit=♣ heartsuit=♡
  spadesuit=♠ lozenge=◊ complement=∁ checkmark=✓ #=# %=% &=& _=_ $=$ prime=′ S=§ P=¶
  ldots,dots,dotsc,dotso,hdots=… cdots,dotsb,dotsm=⋯ vdots=⋮ ddots=⋱ slash=/`);

const OPERATORS = commands(`
  pm=± mp=∓ times=× div=÷ cdot,cdotp=⋅ circ=∘ bullet=∙ star=⋆ ast=∗ dagger,dag=† ddagger,ddag=‡
  otimes=⊗ oplus=⊕ ominus=⊖ odot=⊙ oslash=⊘ wedge,land=∧ vee,lor=∨ cap=∩ cup=∪ sqcap=⊓ sqcup=⊔
  uplus=⊎ setminus,smallsetminus=∖ diamond=⋄ bigtriangledown=▽ triangleleft,lhd=◃
  triangleright,rhd=▹ amalg=⨿ wr=≀ boxtimes=⊠ boxplus=⊞ ltimes=⋉ rtimes=⋊ bigcirc=◯ lrcorner=⌟
  leq,le=≤ geq,ge=≥ neq,ne=≠ lt=< gt=> equiv=≡ sim=∼ simeq=≃ approx=≈ cong=≅ propto=∝ ll=≪ gg=≫
  in=∈ notin=∉ ni,owns=∋ subset=⊂ supset=⊃ subseteq=⊆ supseteq=⊇ subsetneq=⊊ sqsubseteq=⊑ perp=⟂
  parallel=∥ mid=∣ nmid=∤ prec=≺ succ=≻ preceq=⪯ succeq=⪰ leqslant=⩽ geqslant=⩾ lesssim=≲ gtrsim=≳
  asymp=≍ doteq=≐ triangleq=≜ models=⊨ vdash=⊢ dashv=⊣ smile=⌣ frown=⌢ bowtie=⋈ therefore=∴
  because=∵ colon=: bmod=mod rightarrow,to=→ leftarrow,gets=← leftrightarrow=↔ Rightarrow=⇒
  Leftarrow=⇐ Leftrightarrow=⇔ longrightarrow=⟶ longleftarrow=⟵ longleftrightarrow=⟷
  Longrightarrow,implies=⟹ Longleftarrow=⟸ Longleftrightarrow,iff=⟺ mapsto=↦ longmapsto=⟼ uparrow=↑
  downarrow=↓ Uparrow=⇑ Downarrow=⇓ nearrow=↗ searrow=↘ swarrow=↙ nwarrow=↖ hookrightarrow=↪
  twoheadrightarrow=↠ rightharpoonup=⇀ rightleftharpoons=⇌ rightsquigarrow,leadsto=⇝
  upharpoonright=↾ {,lbrace={ },rbrace=} lbrack=[ rbrack=] langle=⟨ rangle=⟩ lfloor=⌊ rfloor=⌋
  lceil=⌈ rceil=⌉ vert,lvert,rvert=| |,Vert,lVert,rVert=‖ int=∫ iint=∬ iiint=∭ oint=∮`)
  .set("-", "−").set("*", "∗");

// These take their scripts above and below.
const LARGE_OPERATORS = commands(`
  sum=∑ prod=∏ coprod=∐ bigcup=⋃ bigcap=⋂ bigoplus=⨁ bigotimes=⨂ bigodot=⨀ bigwedge=⋀ bigvee=⋁
  bigsqcup=⨆`);

const NARROW_ACCENTS = commands(`
  hat=ˆ bar=¯ tilde=˜ vec=→ dot=˙ ddot=¨ check=ˇ breve=˘ acute=´ grave=\` mathring=˚`);
const WIDE_ACCENTS = commands(`
  widehat=\u0302 widetilde=\u0303 overrightarrow=→ overleftarrow=← overbrace=⏞`);

// In em.
const SPACES = commands("thinspace=0.17 :,>=0.22 ;=0.28 !=0 enspace,enskip=0.5 quad=1 qquad=2")
  .set("\\,", "0.17").set("\\", "0.33").set("~", "0.33");
const SIZES = commands(`
  big,bigl,bigr,bigm=1.2 Big,Bigl,Bigr,Bigm=1.8 bigg,biggl,biggr,biggm=2.4 Bigg,Biggl,Biggr,Biggm=3`);

// A switch holds to the end of its group; the others take an argument.
const FONT_SWITCHES = commands("cal=script bf=bold rm=upright it=italic sf=sans tt=mono");
const FONTS = commands(`
  mathrm,textrm,text,mbox=upright mathbf,textbf=bold boldsymbol,bm=boldItalic mathit=italic
  mathcal,mathscr=script mathbb=double mathfrak=fraktur mathsf=sans mathtt=mono`);

// Where Unicode has each font's "A" and "0", and the letters that it has elsewhere.
const ALPHABETS = {
  bold: { letters: 0x1d400, digits: 0x1d7ce },
  boldItalic: { letters: 0x1d468, digits: 0x1d7ce },
  script: { letters: 0x1d49c, elsewhere: "BℬEℰFℱHℋIℐLℒMℳRℛeℯgℊoℴ" },
  fraktur: { letters: 0x1d504, elsewhere: "CℭHℌIℑRℜZℨ" },
  double: { letters: 0x1d538, digits: 0x1d7d8, elsewhere: "CℂHℍNℕPℙQℚRℝZℤ" },
  sans: { letters: 0x1d5a0, digits: 0x1d7e2 },
  mono: { letters: 0x1d670, digits: 0x1d7f6 },
};

function inFont(character, font) {
  const { letters, digits, elsewhere = "" } = ALPHABETS[font] ?? {};
  if (/^\d$/.test(character) && digits) return String.fromCodePoint(digits + Number(character));
  if (!/^[A-Za-z]$/.test(character) || !letters) return character;
  if (elsewhere.includes(character)) return elsewhere[elsewhere.indexOf(character) + 1];
  const code = character.charCodeAt(0);
  return String.fromCodePoint(letters + (code < 97 ? code - 65 : code - 97 + 26));
}
